#pragma once

#include <array>
#include <optional>

#include <framewell/frame.hpp>
#include <framewell/result.hpp>

#include "core/host_device.hpp"

namespace framewell {

/// The part of a frame that a network is shown. Nothing means all of it.
using Region = std::optional<Quad>;

struct PixelSize {
  int width = 0;
  int height = 0;

  bool operator==(const PixelSize&) const = default;
};

Quad quad_of(const Box& box);

/// Throws ErrorCode::invalid_argument unless it is convex, has an area and reaches into the frame.
void check_region(const Frame& frame, const Quad& quad);

/// Of the upright picture: a region has the longer of each two opposite edges.
PixelSize shown_size(const Frame& frame, const Region& region);

/// A region half again as tall as it is wide is a column of text, and is laid on its left side.
Quad as_line(Quad quad);

namespace warp {

/// From the pixels of a region's upright picture to those of its frame.
struct Perspective {
  std::array<float, 3> x{};
  std::array<float, 3> y{};
  std::array<float, 2> depth{};
  float width = 0;  ///< Of the upright picture. 0 stands for no region.
  float height = 0;
};

Perspective perspective_of(const Quad& quad);

FRAMEWELL_HOST_DEVICE Point project(const Perspective& map, float x, float y) {
  const float scale = 1 / (map.depth[0] * x + map.depth[1] * y + 1);
  // Relative to the first corner, so that a region far from the origin loses no precision.
  return {(map.x[0] * x + map.x[1] * y) * scale + map.x[2],
          (map.y[0] * x + map.y[1] * y) * scale + map.y[2]};
}

}  // namespace warp
}  // namespace framewell
