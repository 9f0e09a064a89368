#include "warp/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"

namespace framewell {
namespace {

/// One axis of the resized frame, in the input's pixels. A crop reaches past both ends.
struct Extent {
  int offset = 0;
  int size = 0;
};

struct Rectangle {
  Extent x;
  Extent y;
};

Extent fit_extent(int shown, int input, double ratio, Resize resize) {
  if (resize == Resize::stretch) return {0, input};
  if (resize == Resize::letterbox_corner) {
    // YOLOX truncates. The margin keeps the side that fills the input from losing a pixel.
    return {0, std::max(1, static_cast<int>(shown * ratio + 1e-9))};
  }
  // Ultralytics rounds halves to even, and puts an odd pixel of margin at the far end.
  const int size = std::max(1, static_cast<int>(std::nearbyint(shown * ratio)));
  return {(input - size) / 2, size};
}

Rectangle fit_rectangle(const Frame& frame, const Preparation& preparation) {
  if (frame.empty()) fail(ErrorCode::invalid_argument, "the frame is empty");
  const double across = static_cast<double>(preparation.width) / frame.width();
  const double down = static_cast<double>(preparation.height) / frame.height();
  const double ratio =
      preparation.resize == Resize::crop ? std::max(across, down) : std::min(across, down);
  return {fit_extent(frame.width(), preparation.width, ratio, preparation.resize),
          fit_extent(frame.height(), preparation.height, ratio, preparation.resize)};
}

warp::AxisFit fit_axis(Extent extent, int shown, int input) {
  const int begin = std::max(extent.offset, 0);
  const double step = static_cast<double>(shown) / extent.size;
  return {.begin = begin,
          .end = std::min(extent.offset + extent.size, input),
          .start = static_cast<float>((begin - extent.offset + 0.5) * step - 0.5),
          .step = static_cast<float>(step)};
}

}  // namespace

Placement place(const Frame& frame, const Preparation& preparation) {
  const Rectangle fitted = fit_rectangle(frame, preparation);
  const auto width = static_cast<float>(frame.width());
  const auto height = static_cast<float>(frame.height());
  return {.scale_x = static_cast<float>(fitted.x.size) / width,
          .scale_y = static_cast<float>(fitted.y.size) / height,
          .offset_x = static_cast<float>(fitted.x.offset),
          .offset_y = static_cast<float>(fitted.y.offset),
          .frame_width = width,
          .frame_height = height};
}

namespace warp {

FramePlan plan_frame(const Frame& frame, const Preparation& preparation) {
  const Rectangle fitted = fit_rectangle(frame, preparation);
  return {.source = source_of(frame),
          .x = fit_axis(fitted.x, frame.width(), preparation.width),
          .y = fit_axis(fitted.y, frame.height(), preparation.height)};
}

ChannelMix channel_mix(const Preparation& preparation) {
  ChannelMix mix;
  for (int channel = 0; channel < preparation.channels; ++channel) {
    const float mean = preparation.mean[channel];
    const float deviation = preparation.deviation[channel];
    const float gain = 255 * preparation.scale / deviation;
    if (preparation.channels == 1) {
      mix.weights[channel] = {0.299F * gain, 0.587F * gain, 0.114F * gain};
    } else {
      mix.weights[channel][preparation.order == ChannelOrder::bgr ? 2 - channel : channel] = gain;
    }
    mix.bias[channel] = -mean / deviation;
    mix.padding[channel] = (preparation.padding * preparation.scale - mean) / deviation;
  }
  return mix;
}

void check_target(const ImageTarget& target) {
  if (target.type != DataType::float32 && target.type != DataType::float16 &&
      target.type != DataType::uint8) {
    fail(ErrorCode::unsupported, "frames can be prepared as float32, float16 or uint8, not as {}",
         to_string(target.type));
  }
}

}  // namespace warp
}  // namespace framewell
