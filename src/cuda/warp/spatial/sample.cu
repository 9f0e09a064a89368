#include "cuda/warp/spatial/launches.hpp"
#include "cuda/warp/spatial/plain_source.cuh"

namespace framewell::cuda {
namespace {

using warp::Fixed;

constexpr int block_threads = 128;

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

/// A straight column lies within the source if its ends do, and then needs no more tests. A warp
/// decides as one, or it would run both ways in turn.
template <int Rank>
__device__ bool blend_column(const PlainSource& plain, const Fixed (&first)[3],
                             const Fixed (&step)[3], unsigned length, std::byte* to,
                             std::int64_t stride) {
  Fixed point[3] = {};
  for (int axis = 3 - Rank; axis < 3; ++axis) point[axis] = first[axis] + (length - 1) * step[axis];
  if (!__all_sync(__activemask(), plain.holds<Rank>(first) && plain.holds<Rank>(point)))
    return false;
  for (int axis = 3 - Rank; axis < 3; ++axis) point[axis] = first[axis];
#pragma unroll 2
  for (; length > 0; --length, to += stride) {
    warp::write_as(to, plain.blend<Rank>(point));
    for (int axis = 3 - Rank; axis < 3; ++axis) point[axis] += step[axis];
  }
  return true;
}

template <Interpolation Kind, int Rank, bool OnLattice>
__global__ void __launch_bounds__(block_threads,
                                  Kind == Interpolation::linear && OnLattice ? 10 : 8)
    sample_columns(Tiling tiling, const __grid_constant__ warp::Sampling job, PlainSource plain) {
  constexpr int along = 3 - Rank;
  Column at = column_of<Rank>(job.target, tiling);
  if (at.length <= 0) return;
  std::byte* to = address_of(job.target, at.z, at.y, at.x);
  const warp::Lattice& lattice = *job.lattice;
  Fixed straight[3] = {};
  if (OnLattice) warp::locate<Rank>(lattice, at.z, at.y, at.x, straight);
  if (Kind == Interpolation::linear && OnLattice && lattice.field.data == nullptr &&
      blend_column<Rank>(plain, straight, lattice.step[along], at.length, to,
                         job.target.stride[along])) {
    return;
  }
#pragma unroll 1
  for (; at.length > 0; --at.length, ++(Rank == 3 ? at.z : at.y), to += job.target.stride[along]) {
    Fixed point[3] = {straight[0], straight[1], straight[2]};
    const bool found = OnLattice || warp::locate<Rank>(job, at.z, at.y, at.x, point);
    if constexpr (OnLattice) {
      for (int axis = along; axis < 3; ++axis) straight[axis] += lattice.step[along][axis];
      if (lattice.field.data != nullptr) {
        warp::add_field<Rank>(lattice, address_of(lattice.field, at.z, at.y, at.x), point);
      }
    }
    if constexpr (Kind == Interpolation::linear) {
      if (found && plain.holds<Rank>(point)) {
        warp::write_as(to, plain.blend<Rank>(point));
        continue;
      }
    }
    if (!found || !warp::sample_point<Kind, Rank>(job, point, to)) write_fill(job, to);
  }
}

template <int Rank>
__global__ void __launch_bounds__(block_threads)
    tabulate_columns(Tiling tiling, const __grid_constant__ warp::Tabulation job) {
#pragma unroll 1
  for (Column at = column_of<Rank>(job.target, tiling); at.length > 0; --at.length) {
    warp::tabulate_voxel<Rank>(job, at.z, at.y, at.x);
    ++(Rank == 3 ? at.z : at.y);
  }
}

template <typename Kernel, typename Job, typename... Rest>
cudaError_t launch_over_target(cudaStream_t stream, Kernel kernel, const Job& job, Rest... rest) {
  constexpr std::int64_t most_blocks = 65535;  // Along a grid's y and z.
  const int* side = job.target.side;
  dim3 block(16, block_threads / 16);
  Tiling tiling;
  const std::int64_t rows = job.rank == 3 ? block.y : block.y * tiling.depth;
  for (tiling.z = 0; tiling.z < side[0]; tiling.z += most_blocks * tiling.depth) {
    for (tiling.y = 0; tiling.y < side[1]; tiling.y += most_blocks * rows) {
      const dim3 grid(divide_up(side[2], block.x),
                      std::min(most_blocks, divide_up(side[1] - tiling.y, rows)),
                      std::min(most_blocks, divide_up(side[0] - tiling.z, tiling.depth)));
      kernel<<<grid, block, 0, stream>>>(tiling, job, rest...);
    }
  }
  return cudaGetLastError();
}

}  // namespace

cudaError_t launch_sampling(const warp::Sampling& job, cudaStream_t stream) {
  void (*kernel)(Tiling, warp::Sampling, PlainSource) = nullptr;
  with_kind_and_rank(job, [&]<Interpolation Kind, int Rank>() {
    kernel = job.lattice ? sample_columns<Kind, Rank, true> : sample_columns<Kind, Rank, false>;
  });
  return launch_over_target(stream, kernel, job, PlainSource(job));
}

cudaError_t launch_tabulation(const warp::Tabulation& job, cudaStream_t stream) {
  return launch_over_target(stream, job.rank == 3 ? tabulate_columns<3> : tabulate_columns<2>, job);
}

}  // namespace framewell::cuda
