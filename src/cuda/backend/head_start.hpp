#pragma once

#include <cuda_runtime_api.h>

namespace framewell::cuda {

/// Keeps the stream busy for long enough that the host can queue a few launches behind it, which
/// then run back to back.
cudaError_t give_host_a_head_start(cudaStream_t stream);

}  // namespace framewell::cuda
