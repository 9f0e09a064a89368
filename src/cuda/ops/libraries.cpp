#include "cuda/ops/libraries.hpp"

#include <nvrtc.h>

#include <array>

#include "core/fail.hpp"
#include "cuda/runtime/check.hpp"

namespace framewell::cuda {

void check(cudnnStatus_t status, std::string_view doing) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  std::array<char, 512> detail{};
  cudnnGetLastErrorString(detail.data(), detail.size());
  check(cudaGetLastError(), doing);  // A lost GPU or a lack of memory is the better message.
  fail(ErrorCode::internal, "cuDNN failed while {}: {} {}", doing, cudnnGetErrorString(status),
       detail.data());
}

void check(cublasStatus_t status, std::string_view doing) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  check(cudaGetLastError(), doing);
  fail(status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorCode::out_of_memory : ErrorCode::internal,
       "cuBLAS failed while {}: {}", doing, cublasLtGetStatusString(status));
}

std::string library_versions() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "reading the driver's version");
  int major = 0;
  int minor = 0;
  nvrtcVersion(&major, &minor);
  return fmt::format("driver {} cuDNN {} cuBLAS {} NVRTC {}.{}", driver, cudnnGetVersion(),
                     cublasLtGetVersion(), major, minor);
}

std::shared_ptr<Libraries> LibraryPool::borrow() {
  std::unique_ptr<Libraries> libraries;
  {
    const std::lock_guard lock(mutex_);
    if (!idle_.empty()) {
      libraries = std::move(idle_.back());
      idle_.pop_back();
    }
  }
  if (!libraries) {
    libraries = std::make_unique<Libraries>();
    cudnnHandle_t cudnn = nullptr;
    check(cudnnCreate(&cudnn), "starting");
    libraries->cudnn.reset(cudnn);
    cublasLtHandle_t blas = nullptr;
    check(cublasLtCreate(&blas), "starting");
    libraries->blas.reset(blas);
  }
  return {libraries.release(), [this](Libraries* returned) {
            const std::lock_guard lock(mutex_);
            idle_.emplace_back(returned);
          }};
}

}  // namespace framewell::cuda
