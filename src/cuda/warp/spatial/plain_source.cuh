#pragma once

#include "warp/spatial/sampling.hpp"

namespace framewell::cuda {

/// One channel of float32 in dense rows, which 32 bits can index. Linear sampling is bound by its
/// instructions, and this commonest case needs a third of them.
struct PlainSource {
  const float* data = nullptr;
  unsigned inner[3] = {};  ///< Each side less one, or zeros if the job is not plain.
  int stride[2] = {};      ///< In elements.

  explicit PlainSource(const warp::Sampler& job) {
    const warp::Array& source = job.source;
    const std::int64_t extent =
        std::abs(source.side[0] * source.stride[0]) + std::abs(source.side[1] * source.stride[1]);
    if (source.type != DataType::float32 || job.target.type != DataType::float32 ||
        source.channels != 1 || source.stride[2] != sizeof(float) || extent > UINT32_MAX) {
      return;
    }
    data = reinterpret_cast<const float*>(source.data);
    for (int axis = 0; axis < 3; ++axis) inner[axis] = source.side[axis] - 1;
    for (int axis = 0; axis < 2; ++axis) stride[axis] = static_cast<int>(source.stride[axis] / 4);
  }

  template <int Rank>
  __device__ bool holds(const warp::Fixed (&point)[3]) const {
    bool within = true;
    for (int axis = 3 - Rank; axis < 3; ++axis) {
      within &= static_cast<unsigned>(warp::whole_part(point[axis])) < inner[axis];
    }
    return within;
  }

  template <int Rank>
  __device__ float blend(const warp::Fixed (&point)[3]) const {
    int first = 0;
    float fraction[3] = {};
    for (int axis = 3 - Rank; axis < 3; ++axis) {
      first += warp::whole_part(point[axis]) * (axis == 2 ? 1 : stride[axis]);
      fraction[axis] = warp::fraction_of(point[axis]);
    }
    float values[1 << Rank];
    for (int row = 0; row < 1 << (Rank - 1); ++row) {
      const float* pair = data + (first + row % 2 * stride[1] + row / 2 * stride[0]);
      values[2 * row] = __ldg(pair);
      values[2 * row + 1] = __ldg(pair + 1);
    }
    return warp::blend_values<Rank>(values, fraction);
  }
};

}  // namespace framewell::cuda
