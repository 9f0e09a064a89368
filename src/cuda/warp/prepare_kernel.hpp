#pragma once

#include <cuda_runtime_api.h>

#include "warp/plan.hpp"

namespace framewell::cuda {

/// What is the same for every frame of a batch.
struct PrepareArguments {
  const warp::FramePlan* plans = nullptr;  ///< In GPU memory.
  ImageTarget target;
  warp::ChannelMix mix;
  int width = 0;
  int height = 0;
  int channels = 0;
};

void launch_prepare(const PrepareArguments& arguments, int frames, cudaStream_t stream);

}  // namespace framewell::cuda
