#include "warp/outline.hpp"

#include <algorithm>

namespace framewell::warp {
namespace {

Point minus(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
float cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }

/// `side` is 1 to move the edges inwards, and -1 for outwards.
Quad with_edges_moved(const Outline& outline, float side) {
  constexpr int count = Outline::edge_points;
  const auto corner = [&](int index) { return outline.points[index % 4 * count]; };
  if (cross(minus(corner(2), corner(0)), minus(corner(3), corner(1))) < 0) side = -side;
  std::array<Point, 4> edges{};
  std::array<float, 4> shifts{};  // Each is a distance times its edge's length.
  for (int edge = 0; edge < 4; ++edge) {
    edges[edge] = minus(corner(edge + 1), corner(edge));
    for (int index = 1; index < count; ++index) {
      const float off =
          cross(edges[edge], minus(outline.points[edge * count + index], corner(edge)));
      if (side * off > side * shifts[edge]) shifts[edge] = off;
    }
  }
  Quad quad;
  for (int edge = 0; edge < 4; ++edge) {
    const int before = (edge + 3) % 4;
    const float turn = cross(edges[before], edges[edge]);
    const auto moved = [&](float Point::*axis) {
      const float change = shifts[before] * edges[edge].*axis - shifts[edge] * edges[before].*axis;
      return corner(edge).*axis + (turn != 0 ? change / turn : 0);
    };
    quad.corners[edge] = {moved(&Point::x), moved(&Point::y)};
  }
  return quad;
}

}  // namespace

Outline::Outline(const Quad& quad) {
  for (int index = 0; index < std::ssize(points); ++index) {
    const Point& from = quad.corners[index / edge_points];
    const Point& to = quad.corners[(index / edge_points + 1) % 4];
    const float along = static_cast<float>(index % edge_points) / edge_points;
    points[index] = {from.x + (to.x - from.x) * along, from.y + (to.y - from.y) * along};
  }
}

Box Outline::bounds() const {
  const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
  return {left.x, top.y, right.x, bottom.y};
}

Quad Outline::quad_around() const { return with_edges_moved(*this, -1); }
Quad Outline::quad_within() const { return with_edges_moved(*this, 1); }

}  // namespace framewell::warp
