#include "warp/way_back.hpp"

#include <algorithm>

#include "warp/outline.hpp"

namespace framewell {

WayBack::WayBack(const Frame& frame, const Region& region)
    : perspective_(warp::perspective_of(region)),
      lens_(region.lens),
      frame_end_{static_cast<float>(frame.width()), static_cast<float>(frame.height())} {}

Box WayBack::around(const Box& box) const {
  warp::Outline outline(projected(quad_of(box)));
  Point middle = project(perspective_, (box.left + box.right) / 2, (box.top + box.bottom) / 2);
  bool seen = to_recorded(lens_, middle);
  for (Point& point : outline.points) {
    seen |= to_recorded(lens_, point);
    point = clipped(point);
  }
  return seen ? outline.bounds() : Box{};
}

Quad WayBack::around(const Quad& quad) const {
  Quad in_frame = projected(quad);
  if (lens_.reach > 0) {
    warp::Outline outline(in_frame);
    for (Point& point : outline.points) to_recorded(lens_, point);
    in_frame = outline.quad_around();
  }
  for (Point& corner : in_frame.corners) corner = clipped(corner);
  return in_frame;
}

Quad WayBack::projected(Quad quad) const {
  for (Point& corner : quad.corners) corner = project(perspective_, corner.x, corner.y);
  return quad;
}

Point WayBack::clipped(Point point) const {
  const auto clip = [](float value, float end) { return value > 0 ? std::min(value, end) : 0; };
  return {clip(point.x, frame_end_.x), clip(point.y, frame_end_.y)};
}

}  // namespace framewell
