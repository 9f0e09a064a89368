#include "cuda/runtime/check.hpp"

#include "core/fail.hpp"

namespace framewell::cuda {
namespace {

/// The errors after which the context refuses all work.
bool is_sticky(cudaError_t status) {
  switch (status) {
    case cudaErrorAssert:
    case cudaErrorContained:
    case cudaErrorContextIsDestroyed:
    case cudaErrorECCUncorrectable:
    case cudaErrorExternalDevice:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalAddress:
    case cudaErrorIllegalInstruction:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorLaunchTimeout:
    case cudaErrorMisalignedAddress:
    case cudaErrorMpsClientTerminated:
    case cudaErrorNvlinkUncorrectable:
    case cudaErrorTensorMemoryLeak:
      return true;
    default:
      return false;
  }
}

}  // namespace

void check(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  clear_last_error();
  const char* reason = cudaGetErrorString(status);
  if (is_sticky(status)) {
    fail(ErrorCode::device_lost, "the GPU failed while {}: {}; restart the process to use it again",
         doing, reason);
  }
  if (status == cudaErrorMemoryAllocation) {
    fail(ErrorCode::out_of_memory,
         "out of GPU memory while {}; use a smaller batch, or fewer sources or models", doing);
  }
  fail(ErrorCode::internal, "CUDA failed while {}: {} ({})", doing, reason,
       cudaGetErrorName(status));
}

bool check_done(cudaError_t status) {
  if (status == cudaErrorNotReady) {
    if (cudaPeekAtLastError() == status) clear_last_error();
    return false;
  }
  check(status, "running its work");
  return true;
}

}  // namespace framewell::cuda
