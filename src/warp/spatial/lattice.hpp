#pragma once

#include "warp/spatial/position.hpp"

namespace framewell::warp {

/// The commonest mappings with no doubles: an affine one of moderate size, which an elastic step
/// may follow.
struct Lattice {
  Fixed origin[3] = {};
  Fixed step[3][3] = {};  ///< For a step along each axis of the output.
  Array field;            ///< Of the output's shape, if it has data.
  float gain[3][3] = {};  ///< For each channel of the field, in units of Fixed.
};

/// Without the field.
template <int Rank>
FRAMEWELL_SPATIAL void locate(const Lattice& lattice, unsigned z, unsigned y, unsigned x,
                              Fixed (&point)[3]) {
  for (int axis = 3 - Rank; axis < 3; ++axis) {
    point[axis] = lattice.origin[axis] + y * lattice.step[1][axis] + x * lattice.step[2][axis];
    if (Rank == 3) point[axis] += z * lattice.step[0][axis];
  }
}

template <int Rank>
FRAMEWELL_SPATIAL void add_field(const Lattice& lattice, const std::byte* voxel,
                                 Fixed (&point)[3]) {
  float shift[3] = {};
  for (int along = 3 - Rank; along < 3; ++along, voxel += lattice.field.channel_stride) {
    const float value = read_as<float, float>(voxel);
    for (int axis = 3 - Rank; axis < 3; ++axis) shift[axis] += value * lattice.gain[along][axis];
  }
  for (int axis = 3 - Rank; axis < 3; ++axis) point[axis] += static_cast<Fixed>(shift[axis]);
}

}  // namespace framewell::warp
