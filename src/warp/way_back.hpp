#pragma once

#include "warp/region.hpp"

namespace framewell {

/// Takes what was found in a region's upright picture to its frame, and clips it to that. A lens
/// bends straight edges, so the answer is what holds all of the bent shape.
class WayBack {
 public:
  WayBack(const Frame& frame, const Region& region);

  /// It has no area if the frame shows none of it.
  Box around(const Box& box) const;
  Quad around(const Quad& quad) const;

 private:
  Quad projected(Quad quad) const;
  Point clipped(Point point) const;

  warp::Perspective perspective_;
  warp::CameraLens lens_;
  Point frame_end_;
};

}  // namespace framewell
