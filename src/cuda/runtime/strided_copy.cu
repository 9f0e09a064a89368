#include "cuda/runtime/strided_copy.hpp"

namespace framewell::cuda {
namespace {

constexpr unsigned block_threads = 256;

template <typename Element>
__device__ void move_element(const StridedCopy& copy, std::int64_t to, std::int64_t from) {
  static_cast<Element*>(copy.to)[to] = static_cast<const Element*>(copy.from)[from];
}

__global__ void strided_copy(const __grid_constant__ StridedCopy copy, unsigned count) {
  unsigned index = blockIdx.x * block_threads + threadIdx.x;
  if (index >= count) return;
  std::int64_t to = 0;
  std::int64_t from = 0;
  for (int axis = copy.rank - 1; axis >= 0; --axis) {
    const auto side = static_cast<unsigned>(copy.shape[axis]);
    const std::int64_t position = index % side;
    index /= side;
    to += position * copy.to_strides[axis];
    from += position * copy.from_strides[axis];
  }
  switch (copy.element_bytes) {
    case 1:
      return move_element<std::uint8_t>(copy, to, from);
    case 2:
      return move_element<std::uint16_t>(copy, to, from);
    case 4:
      return move_element<std::uint32_t>(copy, to, from);
    default:
      return move_element<std::uint64_t>(copy, to, from);
  }
}

}  // namespace

cudaError_t load_strided_copy() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, strided_copy);
}

cudaError_t launch_strided_copy(const StridedCopy& copy, cudaStream_t stream) {
  std::int64_t count = 1;
  for (int axis = 0; axis < copy.rank; ++axis) count *= copy.shape[axis];
  if (count == 0) return cudaSuccess;
  const cudaLaunchConfig_t launch{
      .gridDim = static_cast<unsigned>((count + block_threads - 1) / block_threads),
      .blockDim = block_threads,
      .stream = stream};
  return cudaLaunchKernelEx(&launch, strided_copy, copy, static_cast<unsigned>(count));
}

}  // namespace framewell::cuda
