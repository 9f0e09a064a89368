#pragma once

#include "warp/spatial/array.hpp"

namespace framewell::warp {

/// How far past an edge a spline still differs from the fill or the edge's value, by 2e-6 of it.
inline constexpr int spline_reach = 10;

/// Four neighbours in a row, which a CPU holds as one vector.
#ifdef __CUDACC__
struct Quad {
  float x[4];

  FRAMEWELL_SPATIAL float operator[](int i) const { return x[i]; }
  FRAMEWELL_SPATIAL Quad operator*(float k) const {
    return {x[0] * k, x[1] * k, x[2] * k, x[3] * k};
  }
  FRAMEWELL_SPATIAL Quad operator+(const Quad& q) const {
    return {x[0] + q[0], x[1] + q[1], x[2] + q[2], x[3] + q[3]};
  }
};
#else
using Quad = float __attribute__((vector_size(16)));
#endif

FRAMEWELL_SPATIAL Quad read_quad(const std::byte* first) {
  const auto at = [first](int i) { return read_as<float, float>(first + i * sizeof(float)); };
  return Quad{at(0), at(1), at(2), at(3)};
}

/// Of the cubic B-spline, for the voxels from one before a point to two after it.
FRAMEWELL_SPATIAL void spline_weights(float fraction, float (&weights)[4]) {
  const float rest = 1 - fraction;
  weights[0] = rest * rest * rest * (1.0F / 6);
  weights[1] = fraction * fraction * (fraction * 0.5F - 1) + 2.0F / 3;
  weights[2] = rest * rest * (rest * 0.5F - 1) + 2.0F / 3;
  weights[3] = fraction * fraction * fraction * (1.0F / 6);
}

/// `first` is the lowest of the 16 or 64 coefficients.
template <int Rank>
FRAMEWELL_SPATIAL float weigh_spline(const std::byte* first, const std::int64_t (&stride)[3],
                                     const float* const (&weights)[3]) {
  Quad sums = {};
  for (int z = 0; z < (Rank == 3 ? 4 : 1); ++z) {
    const std::byte* row = first + z * stride[0];
    Quad slice = read_quad(row) * weights[1][0];
    for (int y = 1; y < 4; ++y) slice = slice + read_quad(row += stride[1]) * weights[1][y];
    sums = Rank == 3 ? sums + slice * weights[0][z] : slice;
  }
  const float* along = weights[2];
  return (sums[0] * along[0] + sums[1] * along[1]) + (sums[2] * along[2] + sums[3] * along[3]);
}

}  // namespace framewell::warp
