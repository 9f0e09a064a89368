#pragma once

#include <vector>

#include <framewell/result.hpp>

/// Plane geometry for the `db` head. Whole coordinates are the centres of pixels.
namespace framewell::heads {

/// Probabilities, row by row.
struct PixelMap {
  const float* values = nullptr;
  int width = 0;
  int height = 0;
  int pitch = 0;
};

/// For each patch of touching pixels above the threshold, diagonals included: the two ends of each
/// of its stretches along a row.
std::vector<std::vector<Point>> find_patches(const PixelMap& map, float threshold);

struct TiltedRectangle {
  Point centre;
  Point direction{1, 0};  ///< Of its length, as a unit vector.
  float length = 0;
  float breadth = 0;

  /// Clockwise, from the upper of the two that are furthest left.
  Quad quad() const;
};

/// The one of least area round at least one point.
TiltedRectangle enclose(std::vector<Point> points);

/// Over the pixels in and on a convex outline whose corners are whole.
float mean_inside(const PixelMap& map, const Quad& outline);

}  // namespace framewell::heads
