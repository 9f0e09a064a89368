#include "heads/patches.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace framewell::heads {
namespace {

struct Stretch {
  int row = 0;
  int first = 0;
  int last = 0;
  int leader = 0;  ///< Itself, or an earlier stretch of its patch.
};

int leader_of(std::vector<Stretch>& stretches, int index) {
  while (stretches[index].leader != index) {
    index = stretches[index].leader = stretches[stretches[index].leader].leader;
  }
  return index;
}

bool is_left_of(const Point& a, const Point& b) { return std::tie(a.x, a.y) < std::tie(b.x, b.y); }

/// Andrew's monotone chain.
std::vector<Point> convex_hull(std::vector<Point> points) {
  std::ranges::sort(points, is_left_of);
  std::vector<Point> hull;
  for (int half = 0; half < 2; ++half) {
    const std::size_t start = hull.size();
    for (const Point& next : points) {
      while (hull.size() >= start + 2) {
        const Point& a = hull[hull.size() - 2];
        const Point& b = hull.back();
        if (double{b.x - a.x} * (next.y - a.y) > double{b.y - a.y} * (next.x - a.x)) break;
        hull.pop_back();
      }
      hull.push_back(next);
    }
    hull.pop_back();
    std::ranges::reverse(points);
  }
  return hull;
}

}  // namespace

std::vector<std::vector<Point>> find_patches(const PixelMap& map, float threshold) {
  const auto is_text = [&](float value) { return value > threshold; };
  std::vector<Stretch> stretches;
  int above = 0;  // The first stretch of the row above that can still touch one of this row.
  for (int row = 0; row < map.height; ++row) {
    const int row_start = static_cast<int>(stretches.size());
    const float* begin = map.values + std::int64_t{row} * map.pitch;
    const float* end = begin + map.width;
    for (const float* at = begin; (at = std::find_if(at, end, is_text)) != end;) {
      const int index = static_cast<int>(stretches.size());
      const int first = static_cast<int>(at - begin);
      at = std::find_if_not(at, end, is_text);
      const int last = static_cast<int>(at - begin) - 1;
      stretches.push_back({row, first, last, index});
      while (above < row_start && stretches[above].last < first - 1) ++above;
      for (int other = above; other < row_start && stretches[other].first <= last + 1; ++other) {
        const int ours = leader_of(stretches, index);
        const int theirs = leader_of(stretches, other);
        stretches[std::max(ours, theirs)].leader = std::min(ours, theirs);
      }
    }
    above = row_start;
  }

  std::vector<std::vector<Point>> patches;
  std::vector<std::size_t> patch_of(stretches.size());
  for (int index = 0; index < std::ssize(stretches); ++index) {
    const int leader = leader_of(stretches, index);
    if (leader == index) {
      patch_of[index] = patches.size();
      patches.emplace_back();
    }
    const Stretch& stretch = stretches[index];
    for (const int column : {stretch.first, stretch.last}) {
      patches[patch_of[leader]].push_back(
          {static_cast<float>(column), static_cast<float>(stretch.row)});
    }
  }
  return patches;
}

Quad TiltedRectangle::quad() const {
  const auto corner = [&](float along, float across) {
    return Point{centre.x + (along * length * direction.x - across * breadth * direction.y) / 2,
                 centre.y + (along * length * direction.y + across * breadth * direction.x) / 2};
  };
  Quad result{{corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)}};
  // The left edge is the one whose middle is furthest left, and it ends at the first corner.
  auto& corners = result.corners;
  const auto edge_before = [&](int index) { return corners[index].x + corners[(index + 3) % 4].x; };
  int first = 0;
  for (int index = 1; index < 4; ++index) {
    if (edge_before(index) < edge_before(first)) first = index;
  }
  std::rotate(corners.begin(), corners.begin() + first, corners.end());
  return result;
}

TiltedRectangle enclose(std::vector<Point> points) {
  TiltedRectangle best{.centre = points.at(0)};
  const std::vector<Point> hull = convex_hull(std::move(points));
  // One of its sides lies along an edge of the hull. On a grid, a hull has few enough to try all.
  double least_area = INFINITY;
  for (std::size_t index = 0; index < hull.size(); ++index) {
    const Point& from = hull[index];
    const Point& to = hull[(index + 1) % hull.size()];
    const double edge = std::hypot(double{to.x - from.x}, double{to.y - from.y});
    if (edge == 0) continue;
    const double x = (to.x - from.x) / edge;
    const double y = (to.y - from.y) / edge;
    double back = 0;
    double ahead = 0;
    double aside = 0;
    for (const Point& point : hull) {
      const double along = (point.x - from.x) * x + (point.y - from.y) * y;
      back = std::min(back, along);
      ahead = std::max(ahead, along);
      aside = std::max(aside, (point.y - from.y) * x - (point.x - from.x) * y);
    }
    if ((ahead - back) * aside >= least_area) continue;
    least_area = (ahead - back) * aside;
    best = {{static_cast<float>(from.x + ((ahead + back) * x - aside * y) / 2),
             static_cast<float>(from.y + ((ahead + back) * y + aside * x) / 2)},
            {static_cast<float>(x), static_cast<float>(y)},
            static_cast<float>(ahead - back),
            static_cast<float>(aside)};
  }
  return best;
}

float mean_inside(const PixelMap& map, const Quad& outline) {
  const auto [top, bottom] = std::ranges::minmax(outline.corners, {}, &Point::y);
  double sum = 0;
  std::int64_t count = 0;
  for (int row = std::max<int>(top.y, 0); row <= std::min<int>(bottom.y, map.height - 1); ++row) {
    float left = INFINITY;
    float right = -INFINITY;
    for (int index = 0; index < 4; ++index) {
      const auto [upper, lower] = std::ranges::minmax(
          outline.corners[index], outline.corners[(index + 1) % 4], {}, &Point::y);
      if (row < upper.y || row > lower.y || upper.y == lower.y) continue;
      // A shallow edge is drawn through all the pixels that it passes within this row.
      const float slope = (lower.x - upper.x) / (lower.y - upper.y);
      const float reach = std::max(0.0F, 0.5F - 0.5F / std::abs(slope));
      for (const float y : {row - reach, row + reach}) {
        const float x = std::round(upper.x + (std::clamp(y, upper.y, lower.y) - upper.y) * slope);
        left = std::min(left, x);
        right = std::max(right, x);
      }
    }
    if (left > right) continue;
    const float* values = map.values + std::int64_t{row} * map.pitch;
    for (int x = std::max<int>(left, 0); x <= std::min<int>(right, map.width - 1); ++x, ++count) {
      sum += values[x];
    }
  }
  return count > 0 ? static_cast<float>(sum / count) : 0;
}

}  // namespace framewell::heads
