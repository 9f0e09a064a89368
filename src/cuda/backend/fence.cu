#include "cuda/backend/fence.hpp"

#include "cuda/runtime/check.hpp"

namespace framewell::cuda {
namespace {

__global__ void do_nothing() {}

}  // namespace

void fence(cudaStream_t stream) {
  constexpr const char* doing = "ordering a library's kernel";
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  const cudaGraphNode_t* before = nullptr;
  const cudaGraphEdgeData* edges = nullptr;
  std::size_t count = 0;
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &before, &edges, &count), doing);
  if (status != cudaStreamCaptureStatusActive) {
    const cudaLaunchConfig_t launch{.gridDim = 1, .blockDim = 1, .stream = stream};
    return check(cudaLaunchKernelEx(&launch, do_nothing), doing);
  }
  // Only a kernel's successor can start early, and an empty node costs no launch.
  cudaGraphNode_t empty = nullptr;
  check(cudaGraphAddEmptyNode(&empty, graph, before, count), doing);
  check(cudaStreamUpdateCaptureDependencies(stream, &empty, nullptr, 1,
                                            cudaStreamSetCaptureDependencies),
        doing);
}

}  // namespace framewell::cuda
