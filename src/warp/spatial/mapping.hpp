#pragma once

#include <framewell/limits.hpp>

#include "warp/lens_model.hpp"
#include "warp/spatial/corners.hpp"

namespace framewell::warp {

/// A run of linear steps as one matrix, and then a step that bends.
struct Leg {
  enum class Linear { identity, affine, perspective };
  enum class Bend { none, field, lens };

  Linear linear = Linear::identity;
  Bend bend = Bend::none;
  double matrix[4][4] = {};
  Array field;         ///< A channel for each axis.
  float gain[3] = {};  ///< From the field's values to voxels.
  LensTerms<double> lens{};
};

/// From an output voxel to the place in the input that it shows.
struct Mapping {
  int leg_count = 0;
  Leg legs[limits::warp_bends + 1];
};

template <int Rank>
FRAMEWELL_SPATIAL void multiply(const Leg& leg, double (&point)[3]) {
  double product[4];
  for (int row = 3 - Rank; row < 4; ++row) {
    if (row == 3 && leg.linear != Leg::Linear::perspective) break;
    product[row] = leg.matrix[row][3];
    for (int axis = 3 - Rank; axis < 3; ++axis) product[row] += leg.matrix[row][axis] * point[axis];
  }
  const double scale = leg.linear == Leg::Linear::perspective ? 1 / product[3] : 1;
  for (int axis = 3 - Rank; axis < 3; ++axis) point[axis] = product[axis] * scale;
}

template <int Rank>
FRAMEWELL_SPATIAL void displace(const Leg& leg, double (&point)[3]) {
  const Array& field = leg.field;
  Fixed place[3] = {};
  for (int axis = 3 - Rank; axis < 3; ++axis) {
    const double last = field.side[axis] - 1;
    place[axis] = to_fixed(point[axis] > 0 ? std::min(point[axis], last) : 0);
  }
  Corners<Rank> corners;
  find_corners(field, BorderMode::nearest, place, corners);
  const bool on_voxel = static_cast<std::uint32_t>(place[0] | place[1] | place[2]) == 0;
  for (int axis = 3 - Rank; axis < 3; ++axis, corners.first += field.channel_stride) {
    const float value = on_voxel ? read_as<float, float>(corners.first)
                                 : blend_corners(corners, DataType::float32, 0);
    point[axis] += value * leg.gain[axis];
  }
}

template <int Rank>
FRAMEWELL_SPATIAL void locate(const Mapping& mapping, int z, int y, int x, double (&point)[3]) {
  point[0] = z;
  point[1] = y;
  point[2] = x;
  for (int index = 0; index < mapping.leg_count; ++index) {
    const Leg& leg = mapping.legs[index];
    if (leg.linear != Leg::Linear::identity) multiply<Rank>(leg, point);
    if (leg.bend == Leg::Bend::field) displace<Rank>(leg, point);
    if (leg.bend == Leg::Bend::lens) distort(leg.lens, point[2], point[1]);
  }
}

/// Writes a mapping's coordinates, less `origin`, as a channel for each axis.
struct Tabulation {
  int rank = 3;
  Array target;
  double origin[3] = {};
  Mapping mapping;
};

template <int Rank>
FRAMEWELL_SPATIAL void tabulate_voxel(const Tabulation& job, int z, int y, int x) {
  double point[3];
  locate<Rank>(job.mapping, z, y, x, point);
  std::byte* to = address_of(job.target, z, y, x);
  for (int axis = 3 - Rank; axis < 3; ++axis, to += job.target.channel_stride) {
    const double value = point[axis] - job.origin[axis];
    if (job.target.type == DataType::float64) {
      write_as(to, value);
    } else {
      write_as(to, static_cast<float>(value));
    }
  }
}

}  // namespace framewell::warp
