#pragma once

#include <array>

#include <framewell/frame.hpp>
#include <framewell/result.hpp>

#include "warp/camera_lens.hpp"

namespace framewell {

struct PixelSize {
  int width = 0;
  int height = 0;

  bool operator==(const PixelSize&) const = default;
};

/// What a network is shown of a frame. The default is all of it, as it is.
struct Region {
  Region() = default;
  /// Its upright picture has the longer of each two opposite edges.
  Region(const Quad& outline);

  explicit operator bool() const noexcept { return size.width > 0; }

  Quad quad;       ///< With a lens, in the pixels of the straightened frame.
  PixelSize size;  ///< Of its upright picture.
  warp::CameraLens lens;
  bool padded = false;  ///< Beyond the frame lies padding, and not the frame's edge repeated.
};

Quad quad_of(const Box& box);

/// Whether it has an area, and its corners go round it in order.
bool is_convex(const Quad& quad);

/// Throws ErrorCode::invalid_argument unless it is convex, has an area and reaches into the frame.
void check_region(const Frame& frame, const Quad& quad, std::string_view name = "region");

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

Perspective perspective_of(const Region& region);

FRAMEWELL_HOST_DEVICE Point project(const Perspective& map, float x, float y) {
  const float scale = 1 / (map.depth[0] * x + map.depth[1] * y + 1);
  // Relative to the first corner, so that a region far from the origin loses no precision.
  return {(map.x[0] * x + map.x[1] * y) * scale + map.x[2],
          (map.y[0] * x + map.y[1] * y) * scale + map.y[2]};
}

}  // namespace warp
}  // namespace framewell
