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

}  // namespace

Quad quad_of(const Box& box) {
  return {{{{box.left, box.top},
            {box.right, box.top},
            {box.right, box.bottom},
            {box.left, box.bottom}}}};
}

void check_region(const Frame& frame, const Quad& quad) {
  const auto& corners = quad.corners;
  const auto require = [&](bool holds, const auto& fault) {
    if (holds) return;
    std::string text;
    for (const Point& corner : corners) text += fmt::format(" ({},{})", corner.x, corner.y);
    fail(ErrorCode::invalid_argument, "the region{} {}", text, fault());
  };
  const auto all = [&](const auto& test) { return std::ranges::all_of(corners, test); };
  constexpr float reach = 2 * limits::frame_side;
  require(all([](Point p) { return std::abs(p.x) <= reach && std::abs(p.y) <= reach; }),
          [&] { return fmt::format("must have finite coordinates within {} of 0", reach); });

  const double first = bend(corners[3], corners[0], corners[1]);
  for (int i = 0; i < 4; ++i) {
    require(first * bend(corners[i], corners[(i + 1) % 4], corners[(i + 2) % 4]) > 0,
            [] { return "must be convex and have an area, with its corners in order round it"; });
  }
  const bool outside = all([](Point p) { return p.x <= 0; }) ||
                       all([](Point p) { return p.y <= 0; }) ||
                       all([&](Point p) { return p.x >= frame.width(); }) ||
                       all([&](Point p) { return p.y >= frame.height(); });
  require(!outside, [&] {
    return fmt::format("lies outside the frame of {}x{}", frame.width(), frame.height());
  });
}

PixelSize shown_size(const Frame& frame, const Region& region) {
  return region ? upright_size(*region) : PixelSize{frame.width(), frame.height()};
}

Quad as_line(Quad quad) {
  const PixelSize size = upright_size(quad);
  if (2 * size.height >= 3 * size.width) {
    std::rotate(quad.corners.begin(), quad.corners.begin() + 1, quad.corners.end());
  }
  return quad;
}

namespace warp {

Perspective perspective_of(const Quad& quad) {
  const Point& origin = quad.corners[0];
  const Point& right = quad.corners[1];
  const Point& far = quad.corners[2];
  const Point& down = quad.corners[3];
  // The far corner's depth is 1 + across + along, and the two beside it have one term each.
  const double area = bend(right, far, down);
  const double across = bend(far, down, origin) / area - 1;
  const double along = bend(origin, right, far) / area - 1;
  const PixelSize size = upright_size(quad);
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
