#pragma once

#include <array>

#include <framewell/result.hpp>

namespace framewell::warp {

/// Points round a quadrilateral, which a lens may move off their straight edges. Each edge starts
/// with its corner.
struct Outline {
  /// Between so many points, a curve strays by under 1/250 of its whole bulge.
  static constexpr int edge_points = 16;

  explicit Outline(const Quad& quad);

  Box bounds() const;
  /// The edges run as from corner to corner, but have moved until they clear the curves.
  Quad quad_around() const;
  Quad quad_within() const;

  std::array<Point, 4 * edge_points> points;
};

}  // namespace framewell::warp
