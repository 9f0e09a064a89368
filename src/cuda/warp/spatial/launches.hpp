#pragma once

#include <cuda_runtime_api.h>

#include "warp/spatial/kernels.hpp"

namespace framewell::cuda {

cudaError_t launch_filter(const warp::FilterPass& pass, cudaStream_t stream);
cudaError_t launch_sampling(const warp::Sampling& job, cudaStream_t stream);
cudaError_t launch_tabulation(const warp::Tabulation& job, cudaStream_t stream);

}  // namespace framewell::cuda
