#include "warp/region.hpp"

#include <algorithm>
#include <cmath>

#include <framewell/limits.hpp>

#include "core/fail.hpp"

namespace framewell {
namespace {

PixelSize upright_size(const Quad& quad) {
  const auto edge = [&](int from, int to) {
    const Point& a = quad.corners[from];
    const Point& b = quad.corners[to];
    return std::max(1, static_cast<int>(std::lround(std::hypot(b.x - a.x, b.y - a.y))));
  };
  return {std::max(edge(0, 1), edge(3, 2)), std::max(edge(0, 3), edge(1, 2))};
}

/// Positive where the way from `a` through `b` to `c` bends clockwise, as seen on a screen.
double bend(const Point& a, const Point& b, const Point& c) {
  return (double{b.x} - a.x) * (double{c.y} - b.y) - (double{b.y} - a.y) * (double{c.x} - b.x);
}

bool lies_beyond_an_edge(const Quad& shape, const Quad& convex) {
  const auto& corners = convex.corners;
  const double inwards = bend(corners[0], corners[1], corners[2]);
  for (int i = 0; i < 4; ++i) {
    const auto beyond = [&](Point p) {
      return inwards * bend(corners[i], corners[(i + 1) % 4], p) <= 0;
    };
    if (std::ranges::all_of(shape.corners, beyond)) return true;
  }
  return false;
}

}  // namespace

Region::Region(const Quad& outline) : quad(outline), size(upright_size(outline)) {}

Quad quad_of(const Box& box) {
  return {{{{box.left, box.top},
            {box.right, box.top},
            {box.right, box.bottom},
            {box.left, box.bottom}}}};
}

bool is_convex(const Quad& quad) {
  const auto& [a, b, c, d] = quad.corners;
  const double first = bend(d, a, b);
  return first * bend(a, b, c) > 0 && first * bend(b, c, d) > 0 && first * bend(c, d, a) > 0;
}

void check_region(const Frame& frame, const Quad& quad, std::string_view name) {
  const auto& corners = quad.corners;
  const auto require = [&](bool holds, const auto& fault) {
    if (holds) return;
    std::string text;
    for (const Point& corner : corners) text += fmt::format(" ({},{})", corner.x, corner.y);
    fail(ErrorCode::invalid_argument, "the {}{} {}", name, text, fault());
  };
  constexpr float reach = 2 * limits::frame_side;
  require(std::ranges::all_of(
              corners, [](Point p) { return std::abs(p.x) <= reach && std::abs(p.y) <= reach; }),
          [&] { return fmt::format("must have finite coordinates within {} of 0", reach); });

  const double first = bend(corners[3], corners[0], corners[1]);
  require(first != 0 || bend(corners[1], corners[2], corners[3]) != 0, [] {
    return "must have an area; a box ends with its right and bottom edges, not a width and height";
  });
  require(is_convex(quad),
          [] { return "must be convex and have an area, with its corners in order round it"; });
  // Two convex shapes that do not meet are parted by an edge of one of them.
  const Quad whole =
      quad_of({0, 0, static_cast<float>(frame.width()), static_cast<float>(frame.height())});
  require(!lies_beyond_an_edge(quad, whole) && !lies_beyond_an_edge(whole, quad), [&] {
    return fmt::format("lies outside the frame of {}x{}", frame.width(), frame.height());
  });
}

PixelSize shown_size(const Frame& frame, const Region& region) {
  return region ? region.size : PixelSize{frame.width(), frame.height()};
}

Quad as_line(Quad quad) {
  const PixelSize size = upright_size(quad);
  if (2 * size.height >= 3 * size.width) {
    std::rotate(quad.corners.begin(), quad.corners.begin() + 1, quad.corners.end());
  }
  return quad;
}

namespace warp {

Perspective perspective_of(const Region& region) {
  const Quad& quad = region.quad;
  const Point& origin = quad.corners[0];
  const Point& right = quad.corners[1];
  const Point& far = quad.corners[2];
  const Point& down = quad.corners[3];
  // The far corner's depth is 1 + across + along, and the two beside it have one term each.
  const double area = bend(right, far, down);
  const double across = bend(far, down, origin) / area - 1;
  const double along = bend(origin, right, far) / area - 1;
  const PixelSize size = region.size;
  const auto row = [&](float Point::*axis) {
    return std::array{static_cast<float>((right.*axis - origin.*axis) * (1 + across) / size.width),
                      static_cast<float>((down.*axis - origin.*axis) * (1 + along) / size.height),
                      origin.*axis};
  };
  return {
      .x = row(&Point::x),
      .y = row(&Point::y),
      .depth = {static_cast<float>(across / size.width), static_cast<float>(along / size.height)},
      .width = static_cast<float>(size.width),
      .height = static_cast<float>(size.height)};
}

}  // namespace warp
}  // namespace framewell
