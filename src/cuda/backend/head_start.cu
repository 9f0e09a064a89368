#include "cuda/backend/head_start.hpp"

namespace framewell::cuda {
namespace {

/// About 0.2 ms. A launch through a library takes the host up to a tenth of that.
constexpr long long head_start_cycles = 350'000;

__global__ void idle() {
  const long long start = clock64();
  while (clock64() - start < head_start_cycles) __nanosleep(1000);
}

}  // namespace

cudaError_t give_host_a_head_start(cudaStream_t stream) {
  const cudaLaunchConfig_t launch{.gridDim = 1, .blockDim = 1, .stream = stream};
  return cudaLaunchKernelEx(&launch, idle);
}

}  // namespace framewell::cuda
