#include "cuda/runtime/context.hpp"

#include <map>
#include <mutex>
#include <utility>

#include "core/fail.hpp"
#include "cuda/runtime/check.hpp"
#include "cuda/runtime/gpu.hpp"

#define FRAMEWELL_DRIVER(function) driver_function<decltype(function)>(#function)

namespace framewell::cuda {
namespace {

struct Kept {
  bool retained = false;  ///< Once, however many objects there are.
  int objects = 0;
};

struct Keeping {
  std::mutex mutex;
  std::map<int, Kept> contexts;
};

/// Never destroyed, as a host program's static runtime may outlast it.
Keeping& keeping() {
  static auto* const all = new Keeping;
  return *all;
}

CUdevice device_of(int ordinal) {
  CUdevice device = 0;
  if (FRAMEWELL_DRIVER(cuDeviceGet)(&device, ordinal) != CUDA_SUCCESS) {
    fail(ErrorCode::device_unavailable, "the NVIDIA driver does not find GPU {}", ordinal);
  }
  return device;
}

bool is_active(int ordinal) {
  unsigned flags = 0;
  int active = 0;
  FRAMEWELL_DRIVER(cuDevicePrimaryCtxGetState)(device_of(ordinal), &flags, &active);
  return active != 0;
}

}  // namespace

void* driver_symbol(const char* name) {
  constexpr int interface_version = 13000;
  void* symbol = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &symbol, interface_version, cudaEnableLegacyStream),
        "looking up a function of the driver");
  if (symbol == nullptr) fail(ErrorCode::device_unavailable, "the NVIDIA driver lacks {}", name);
  return symbol;
}

Context::Holders Context::holders(int ordinal) {
  const std::lock_guard lock(keeping().mutex);
  const Kept& kept = keeping().contexts[ordinal];
  return {is_active(ordinal), kept.objects};
}

void Context::reset(int ordinal) {
  const std::lock_guard lock(keeping().mutex);
  if (keeping().contexts[ordinal].objects > 0) return;
  if (FRAMEWELL_DRIVER(cuDevicePrimaryCtxReset)(device_of(ordinal)) != CUDA_SUCCESS) {
    fail(ErrorCode::internal, "the NVIDIA driver does not destroy the context of GPU {}", ordinal);
  }
}

Context::Context(int ordinal)
    : get_current_(FRAMEWELL_DRIVER(cuCtxGetCurrent)),
      set_current_(FRAMEWELL_DRIVER(cuCtxSetCurrent)),
      ordinal_(ordinal) {
  const std::lock_guard lock(keeping().mutex);
  Kept& kept = keeping().contexts[ordinal];
  // Unlike cudaSetDevice, this leaves the thread's context and the host program's flags alone. It
  // also revives a context that has been reset.
  const CUdevice device = device_of(ordinal);
  const CUresult status = FRAMEWELL_DRIVER(cuDevicePrimaryCtxRetain)(&context_, device);
  if (status != CUDA_SUCCESS) {
    const char* reason = "unknown error";
    FRAMEWELL_DRIVER(cuGetErrorString)(status, &reason);
    fail(ErrorCode::device_unavailable, "GPU {} cannot be opened: {}", ordinal, reason);
  }
  if (std::exchange(kept.retained, true)) FRAMEWELL_DRIVER(cuDevicePrimaryCtxRelease)(device);
  ++kept.objects;
}

Context::~Context() {
  const std::lock_guard lock(keeping().mutex);
  --keeping().contexts[ordinal_].objects;
}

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
