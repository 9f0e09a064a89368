#include "cuda/runtime/context.hpp"

#include "core/fail.hpp"
#include "cuda/runtime/check.hpp"
#include "cuda/runtime/gpu.hpp"

namespace framewell::cuda {

void* driver_symbol(const char* name) {
  constexpr int interface_version = 13000;
  void* symbol = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &symbol, interface_version, cudaEnableLegacyStream),
        "looking up a function of the driver");
  if (symbol == nullptr) fail(ErrorCode::device_unavailable, "the NVIDIA driver lacks {}", name);
  return symbol;
}

Context::Context(int ordinal)
    : get_current_(driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent")),
      set_current_(driver_function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent")),
      release_(driver_function<decltype(cuDevicePrimaryCtxRelease)>("cuDevicePrimaryCtxRelease")) {
  // Unlike cudaSetDevice, this leaves the thread's context and the host program's flags alone.
  if (const cudaError_t status = cudaInitDevice(ordinal, 0, 0); status != cudaSuccess) {
    clear_last_error();
    fail(ErrorCode::device_unavailable, "GPU {} cannot be opened: {}", ordinal,
         cudaGetErrorString(status));
  }
  const auto get_device = driver_function<decltype(cuDeviceGet)>("cuDeviceGet");
  const auto retain =
      driver_function<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  if (get_device(&device_, ordinal) != CUDA_SUCCESS || retain(&context_, device_) != CUDA_SUCCESS) {
    fail(ErrorCode::device_unavailable, "GPU {} gives no primary context", ordinal);
  }
}

Context::~Context() { release_(device_); }

Current::Current(const Gpu& gpu) noexcept : Current(gpu.context()) {}

// These calls fail only once the driver has shut down, which the next call then reports.
Current::Current(const Context& context) noexcept : set_current_(context.set_current_) {
  context.get_current_(&previous_);
  switched_ = previous_ != context.context_ && set_current_(context.context_) == CUDA_SUCCESS;
  ignore(cudaThreadExchangeStreamCaptureMode(&capture_mode_));
}

Current::~Current() {
  ignore(cudaThreadExchangeStreamCaptureMode(&capture_mode_));
  if (switched_) set_current_(previous_);
}

}  // namespace framewell::cuda
