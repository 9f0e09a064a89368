#pragma once

#include <framewell/result.hpp>

#include "core/host_device.hpp"
#include "warp/preparation.hpp"

namespace framewell::heads {

FRAMEWELL_HOST_DEVICE float lesser(float a, float b) { return a < b ? a : b; }
FRAMEWELL_HOST_DEVICE float greater(float a, float b) { return a > b ? a : b; }

FRAMEWELL_HOST_DEVICE Box box_around(float x, float y, float width, float height) {
  return {x - width / 2, y - height / 2, x + width / 2, y + height / 2};
}

FRAMEWELL_HOST_DEVICE float area(const Box& box) {
  return greater(box.right - box.left, 0) * greater(box.bottom - box.top, 0);
}

FRAMEWELL_HOST_DEVICE bool suppresses(const Detection& better, const Detection& worse, float iou) {
  if (better.class_id != worse.class_id) return false;
  const Box& a = better.box;
  const Box& b = worse.box;
  const float shared = area({greater(a.left, b.left), greater(a.top, b.top),
                             lesser(a.right, b.right), lesser(a.bottom, b.bottom)});
  return shared > iou * (area(a) + area(b) - shared);
}

/// From the network's input to the frame, clipped to it.
FRAMEWELL_HOST_DEVICE Box to_frame(const Box& box, const Placement& placement) {
  const auto x = [&](float value) {
    return lesser(greater((value - placement.offset_x) / placement.scale_x, 0),
                  placement.frame_width);
  };
  const auto y = [&](float value) {
    return lesser(greater((value - placement.offset_y) / placement.scale_y, 0),
                  placement.frame_height);
  };
  return {x(box.left), y(box.top), x(box.right), y(box.bottom)};
}

}  // namespace framewell::heads
