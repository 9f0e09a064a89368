#pragma once

#include <array>
#include <optional>

#include "warp/spatial/lattice.hpp"
#include "warp/spatial/mapping.hpp"
#include "warp/spatial/separable.hpp"

namespace framewell::warp {

/// A checked transform for one input shape, whose fields are yet to be put on a device.
struct Route {
  int rank = 3;
  Shape output;
  Mapping mapping;
  /// For each leg that bends by a field, one of these two.
  std::array<std::optional<NoiseField>, limits::warp_bends> noise;
  std::array<std::optional<TensorView>, limits::warp_bends> given;
};

/// Throws unless it has two or three sides, each from 1 to limits::warp_side.
void check_spatial_shape(const Shape& shape);

/// Throws, and names the step at fault.
Route plan_route(const Transform& transform, const Shape& input);

/// Nothing unless it follows the route to within 2e-5 of a voxel. The fields are in place.
std::optional<Lattice> lattice_of(const Route& route);

}  // namespace framewell::warp
