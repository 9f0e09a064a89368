#pragma once

#include <cuda_runtime_api.h>

namespace framewell::cuda {

/// These throw ErrorCode::device_unavailable, in one sentence that says what is missing.
/// Versions are as CUDA gives them: 13010 for 13.1, and 0 for no driver.
void require_driver(int driver_version, int runtime_version);
void require_ordinal(int ordinal, int gpu_count);
void require_features(int ordinal, const cudaDeviceProp& properties);

/// All three for this machine, without making a context.
cudaDeviceProp require_gpu(int ordinal);

/// As one number: 90 for 9.0.
inline int capability_of(const cudaDeviceProp& properties) {
  return properties.major * 10 + properties.minor;
}

}  // namespace framewell::cuda
