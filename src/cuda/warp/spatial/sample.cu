#include "cuda/warp/spatial/columns.cuh"
#include "cuda/warp/spatial/launches.hpp"
#include "cuda/warp/spatial/plain_source.cuh"

namespace framewell::cuda {
namespace {

using warp::Fixed;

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

/// A thread waits for two voxels at a time, which keeps too few bytes on their way from memory. So
/// a block first asks for what it will read, each thread for another depth.
template <int Rank>
__device__ void prefetch(const warp::Array& source, const Fixed (&first)[3],
                         const Fixed (&step)[3]) {
  const unsigned depth = 1 + threadIdx.x % column_length;
  Fixed point[3] = {};
  for (int axis = 3 - Rank; axis < 3; ++axis) point[axis] = first[axis] + depth * step[axis];
  if (!warp::is_within<Rank>(source, point)) return;
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address_of(
      source, warp::whole_part(point[0]), warp::whole_part(point[1]), warp::whole_part(point[2]))));
}

template <Interpolation Kind, int Rank>
__device__ void take(const warp::Sampler& job, const PlainSource& plain, const Fixed (&point)[3],
                     std::byte* to) {
  if (Kind == Interpolation::linear && plain.holds<Rank>(point)) {
    warp::write_as(to, plain.blend<Rank>(point));
  } else if (!warp::sample_point<Kind, Rank>(job, point, to)) {
    write_fill(job, to);
  }
}

template <Interpolation Kind, int Rank>
__global__ void __launch_bounds__(block_threads, Kind == Interpolation::linear ? 10 : 8)
    sample_lattice(Origin origin, const __grid_constant__ warp::Sampler job, PlainSource plain,
                   const __grid_constant__ warp::Lattice lattice) {
  constexpr int along = 3 - Rank;
  Column at = column_of<Rank>(job.target, origin);
  if (at.length <= 0) return;
  std::byte* to = address_of(job.target, at.z, at.y, at.x);
  const std::int64_t stride = job.target.stride[along];
  Fixed straight[3] = {};
  warp::locate<Rank>(lattice, at.z, at.y, at.x, straight);
  if constexpr (Kind == Interpolation::linear) {
    prefetch<Rank>(job.source, straight, lattice.step[along]);
    if (lattice.field.data == nullptr &&
        blend_column<Rank>(plain, straight, lattice.step[along], at.length, to, stride)) {
      return;
    }
  }
#pragma unroll 1
  for (; at.length > 0; --at.length, ++(Rank == 3 ? at.z : at.y), to += stride) {
    Fixed point[3] = {straight[0], straight[1], straight[2]};
    for (int axis = along; axis < 3; ++axis) straight[axis] += lattice.step[along][axis];
    if (lattice.field.data != nullptr) {
      warp::add_field<Rank>(lattice, address_of(lattice.field, at.z, at.y, at.x), point);
    }
    take<Kind, Rank>(job, plain, point, to);
  }
}

template <Interpolation Kind, int Rank>
__global__ void __launch_bounds__(block_threads, 8)
    sample_mapping(Origin origin, const __grid_constant__ warp::Sampler job, PlainSource plain,
                   const __grid_constant__ warp::Mapping mapping) {
#pragma unroll 1
  for (Column at = column_of<Rank>(job.target, origin); at.length > 0; --at.length) {
    std::byte* to = address_of(job.target, at.z, at.y, at.x);
    Fixed point[3] = {};
    warp::locate<Rank>(job, mapping, at.z, at.y, at.x, point)
        ? take<Kind, Rank>(job, plain, point, to)
        : write_fill(job, to);
    ++(Rank == 3 ? at.z : at.y);
  }
}

template <int Rank>
__global__ void __launch_bounds__(block_threads)
    tabulate_columns(Origin origin, const __grid_constant__ warp::Tabulation job) {
#pragma unroll 1
  for (Column at = column_of<Rank>(job.target, origin); at.length > 0; --at.length) {
    warp::tabulate_voxel<Rank>(job, at.z, at.y, at.x);
    ++(Rank == 3 ? at.z : at.y);
  }
}

}  // namespace

cudaError_t launch_sampling(const warp::Sampling& job, cudaStream_t stream) {
  const warp::Sampler& sampler = job;
  // A narrower warp touches fewer rows of a turned source, which pays where it reads 64 values.
  const int width = job.interpolation == Interpolation::linear ? 32 : 16;
  with_kind_and_rank(job, [&]<Interpolation Kind, int Rank>() {
    if (job.lattice) {
      launch_columns(sample_lattice<Kind, Rank>, width, stream, sampler, PlainSource(job),
                     *job.lattice);
    } else {
      launch_columns(sample_mapping<Kind, Rank>, width, stream, sampler, PlainSource(job),
                     job.mapping);
    }
  });
  return cudaGetLastError();
}

cudaError_t launch_tabulation(const warp::Tabulation& job, cudaStream_t stream) {
  launch_columns(job.rank == 3 ? tabulate_columns<3> : tabulate_columns<2>, 32, stream, job);
  return cudaGetLastError();
}

}  // namespace framewell::cuda
