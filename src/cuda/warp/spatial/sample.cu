#include "cuda/warp/spatial/launches.hpp"
#include "warp/spatial/sampling.hpp"

namespace framewell::cuda {
namespace {

using warp::Fixed;

constexpr int block_threads = 256;

/// A thread's voxels lie one after another along the first spatial axis.
struct Tiling {
  int y = 0;  ///< Where the launch starts, as is the next.
  int z = 0;
  int depth = 8;
};

struct Column {
  int z, y, x, length;
};

template <int Rank>
__device__ Column column_of(const warp::Array& target, const Tiling& tiling) {
  Column column{.x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x)};
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if constexpr (Rank == 3) {
    column.y = tiling.y + row;
    column.z = tiling.z + blockIdx.z * tiling.depth;
    column.length = column.y < target.side[1] ? target.side[0] - column.z : 0;
  } else {
    column.y = tiling.y + row * tiling.depth;
    column.length = target.side[1] - column.y;
  }
  column.length = column.x < target.side[2] ? min(column.length, tiling.depth) : 0;
  return column;
}

template <Interpolation Kind, int Rank, bool OnLattice>
__global__ void __launch_bounds__(block_threads, 4)
    sample_columns(const __grid_constant__ warp::Sampling job, Tiling tiling) {
  Column at = column_of<Rank>(job.target, tiling);
  std::byte* to = address_of(job.target, at.z, at.y, at.x);
  Fixed point[3] = {};
  if (OnLattice) warp::locate<Rank>(*job.lattice, at.z, at.y, at.x, point);
#pragma unroll 1
  for (; at.length > 0; --at.length, to += job.target.stride[3 - Rank]) {
    const bool found = OnLattice || warp::locate<Rank>(job, at.z, at.y, at.x, point);
    if (!found || !warp::sample_point<Kind, Rank>(job, point, to)) write_fill(job, to);
    if constexpr (OnLattice) {
      for (int axis = 3 - Rank; axis < 3; ++axis) point[axis] += job.lattice->step[3 - Rank][axis];
    } else {
      ++(Rank == 3 ? at.z : at.y);
    }
  }
}

template <int Rank>
__global__ void __launch_bounds__(block_threads)
    tabulate_columns(const __grid_constant__ warp::Tabulation job, Tiling tiling) {
#pragma unroll 1
  for (Column at = column_of<Rank>(job.target, tiling); at.length > 0; --at.length) {
    warp::tabulate_voxel<Rank>(job, at.z, at.y, at.x);
    ++(Rank == 3 ? at.z : at.y);
  }
}

template <typename Job>
cudaError_t launch_over_target(void (*kernel)(Job, Tiling), const Job& job, cudaStream_t stream) {
  constexpr std::int64_t most_blocks = 65535;  // Along a grid's y and z.
  const int* side = job.target.side;
  dim3 block(32, block_threads / 32);
  Tiling tiling;
  const std::int64_t rows = job.rank == 3 ? block.y : block.y * tiling.depth;
  for (tiling.z = 0; tiling.z < side[0]; tiling.z += most_blocks * tiling.depth) {
    for (tiling.y = 0; tiling.y < side[1]; tiling.y += most_blocks * rows) {
      const dim3 grid(divide_up(side[2], block.x),
                      std::min(most_blocks, divide_up(side[1] - tiling.y, rows)),
                      std::min(most_blocks, divide_up(side[0] - tiling.z, tiling.depth)));
      kernel<<<grid, block, 0, stream>>>(job, tiling);
    }
  }
  return cudaGetLastError();
}

}  // namespace

cudaError_t launch_sampling(const warp::Sampling& job, cudaStream_t stream) {
  void (*kernel)(warp::Sampling, Tiling) = nullptr;
  with_kind_and_rank(job, [&]<Interpolation Kind, int Rank>() {
    kernel = job.lattice ? sample_columns<Kind, Rank, true> : sample_columns<Kind, Rank, false>;
  });
  return launch_over_target(kernel, job, stream);
}

cudaError_t launch_tabulation(const warp::Tabulation& job, cudaStream_t stream) {
  return launch_over_target(job.rank == 3 ? tabulate_columns<3> : tabulate_columns<2>, job, stream);
}

}  // namespace framewell::cuda
