#include "cuda/runtime/requirements.hpp"

#include "core/fail.hpp"
#include "cuda/runtime/check.hpp"

namespace framewell::cuda {
namespace {

constexpr ErrorCode unavailable = ErrorCode::device_unavailable;

void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  clear_last_error();
  if (status == cudaErrorSystemDriverMismatch) {
    fail(unavailable,
         "NVIDIA's kernel module and libcuda.so.1 differ in version; a reboot after "
         "a driver update mends that");
  }
  fail(unavailable, "the NVIDIA driver does not start: {}", cudaGetErrorString(status));
}

}  // namespace

void require_driver(int driver_version, int runtime_version) {
  if (driver_version == 0) {
    fail(unavailable,
         "no NVIDIA driver was found; install one for CUDA {}, or in a container pass "
         "the GPU in",
         runtime_version / 1000);
  }
  // Within one major version, an older driver runs a newer runtime.
  if (driver_version / 1000 < runtime_version / 1000) {
    fail(unavailable, "the NVIDIA driver is for CUDA {}.{}; update it to one for CUDA {} or later",
         driver_version / 1000, driver_version % 1000 / 10, runtime_version / 1000);
  }
}

void require_ordinal(int ordinal, int gpu_count) {
  if (gpu_count == 0) {
    fail(unavailable, "the NVIDIA driver sees no GPU; check CUDA_VISIBLE_DEVICES");
  }
  if (ordinal < 0 || ordinal >= gpu_count) {
    fail(unavailable, "there is no GPU {}: CUDA sees {}, numbered from 0", ordinal, gpu_count);
  }
}

void require_features(int ordinal, const cudaDeviceProp& properties) {
  if (capability_of(properties) < 75) {
    fail(unavailable, "GPU {} ({}) has compute capability {}.{}, and Framewell needs 7.5 or later",
         ordinal, properties.name, properties.major, properties.minor);
  }
  if (properties.memoryPoolsSupported == 0) {
    fail(unavailable,
         "GPU {} ({}) lacks CUDA's memory pools; a virtual GPU has them once unified "
         "memory is enabled",
         ordinal, properties.name);
  }
}

cudaDeviceProp require_gpu(int ordinal) {
  int driver_version = 0;
  require(cudaDriverGetVersion(&driver_version));
  require_driver(driver_version, CUDART_VERSION);

  int gpu_count = 0;
  const cudaError_t status = cudaGetDeviceCount(&gpu_count);
  if (status == cudaErrorNoDevice) {
    clear_last_error();
    gpu_count = 0;
  } else {
    require(status);
  }
  require_ordinal(ordinal, gpu_count);

  cudaDeviceProp properties{};
  require(cudaGetDeviceProperties(&properties, ordinal));
  require_features(ordinal, properties);
  return properties;
}

}  // namespace framewell::cuda
