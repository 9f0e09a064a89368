#include "engine/canvases.hpp"

#include <algorithm>

#include "core/shape.hpp"

namespace framewell {
namespace {

/// PaddleOCR pads every line to this at least.
constexpr int narrowest_line = 320;

}  // namespace

Canvases::Canvases(VisionSpec vision, const Shapes& largest, const Shape& given, Ranges ranges)
    : vision_(std::move(vision)),
      ranges_(std::move(ranges)),
      rows_axis_(vision_.channels_last ? 1 : 2),
      least_(size_of(largest)),
      all_{largest} {
  vision_.labels.clear();
  const Resize resize = vision_.preparation.resize;
  const bool varies = resize == Resize::fit_height || resize == Resize::limit;
  if (!varies || is_detector(vision_.head.kind) || largest.size() > 1) return;

  const ShapeRange* range = ranges_.of(0);
  PixelSize smallest = least_;
  const auto loosen = [&](int PixelSize::*side, int axis, std::int64_t usual) {
    if (given[axis] >= 0) return;
    least_.*side = range != nullptr ? static_cast<int>(range->least[axis]) : 1;
    smallest.*side = range != nullptr ? least_.*side : std::min<int>(usual, smallest.*side);
  };
  if (resize == Resize::limit) {
    loosen(&PixelSize::height, rows_axis_, round_up(divide_up(smallest.height, 3), side_step));
    loosen(&PixelSize::width, rows_axis_ + 1, round_up(divide_up(smallest.width, 3), side_step));
  } else {
    loosen(&PixelSize::width, rows_axis_ + 1, narrowest_line);
  }
  all_ = steps_across(shapes_at(smallest), largest);
}

Shapes Canvases::choose(PixelSize shown, bool any_size_is_cheap) const {
  const PixelSize most = size_of(all_.front());
  PixelSize wanted = wanted_size(shown, vision_.preparation);
  if (const ShapeRange* range = ranges_.of(0);
      range != nullptr && vision_.head.kind == Head::ctc && wanted.width > most.width) {
    Shapes needed = shapes_at(wanted);
    needed[0][0] = range->least[0];
    ranges_.check(needed);
  }
  wanted = {std::clamp(wanted.width, least_.width, most.width),
            std::clamp(wanted.height, least_.height, most.height)};
  if (any_size_is_cheap && vision_.head.kind == Head::db &&
      vision_.preparation.resize == Resize::limit) {
    return shapes_at(wanted);
  }
  return *std::find_if(all_.rbegin(), all_.rend(), [&](const Shapes& canvas) {
    const PixelSize size = size_of(canvas);
    return size.width >= wanted.width && size.height >= wanted.height;
  });
}

VisionSpec Canvases::vision_at(const Shapes& canvas) const {
  return resized(vision_, size_of(canvas));
}

PixelSize Canvases::size_of(const Shapes& canvas) const {
  return {static_cast<int>(canvas[0][rows_axis_ + 1]), static_cast<int>(canvas[0][rows_axis_])};
}

Shapes Canvases::shapes_at(PixelSize size) const {
  Shapes shapes = all_.front();
  shapes[0][rows_axis_] = size.height;
  shapes[0][rows_axis_ + 1] = size.width;
  return shapes;
}

}  // namespace framewell
