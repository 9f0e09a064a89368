#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstdint>

#include <framewell/limits.hpp>

namespace framewell::cuda {

/// Under 2^32 elements of 1, 2, 4 or 8 bytes. Strides are in elements, of any sign.
struct StridedCopy {
  using Axes = std::array<std::int64_t, limits::tensor_rank>;

  void* to = nullptr;
  const void* from = nullptr;
  int element_bytes = 1;
  int rank = 0;
  Axes shape{};
  Axes to_strides{};
  Axes from_strides{};
};

/// CUDA loads a kernel at its first use, which can wait for the whole GPU. This does it ahead.
cudaError_t load_strided_copy();

cudaError_t launch_strided_copy(const StridedCopy& copy, cudaStream_t stream);

}  // namespace framewell::cuda
