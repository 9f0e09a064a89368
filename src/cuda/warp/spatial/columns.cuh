#pragma once

#include "core/shape.hpp"
#include "warp/spatial/array.hpp"

namespace framewell::cuda {

inline constexpr int block_threads = 128;
inline constexpr int column_length = 8;

/// A thread's voxels, one after another along the first spatial axis.
struct Column {
  int z, y, x, length;
};

/// Where a launch starts, since one grid cannot cover a long axis.
struct Origin {
  int z = 0;
  int y = 0;
};

template <int Rank>
__device__ Column column_of(const warp::Array& target, Origin origin) {
  Column column{.x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x)};
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if constexpr (Rank == 3) {
    column.y = origin.y + row;
    column.z = origin.z + blockIdx.z * column_length;
    column.length = column.y < target.side[1] ? target.side[0] - column.z : 0;
  } else {
    column.y = origin.y + row * column_length;
    column.length = target.side[1] - column.y;
  }
  column.length = column.x < target.side[2] ? min(column.length, column_length) : 0;
  return column;
}

/// A thread for each column of the job's target, in blocks that are `width` wide.
template <typename Kernel, typename Job, typename... Rest>
void launch_columns(Kernel kernel, int width, cudaStream_t stream, const Job& job,
                    const Rest&... rest) {
  constexpr std::int64_t most_blocks = 65535;  // Along a grid's y and z.
  const int* side = job.target.side;
  const dim3 block(width, block_threads / width);
  const std::int64_t rows = job.rank == 3 ? block.y : block.y * column_length;
  for (Origin origin; origin.z < side[0]; origin.z += most_blocks * column_length) {
    for (origin.y = 0; origin.y < side[1]; origin.y += most_blocks * rows) {
      const dim3 grid(divide_up(side[2], width),
                      std::min(most_blocks, divide_up(side[1] - origin.y, rows)),
                      std::min(most_blocks, divide_up(side[0] - origin.z, column_length)));
      kernel<<<grid, block, 0, stream>>>(origin, job, rest...);
    }
  }
}

}  // namespace framewell::cuda
