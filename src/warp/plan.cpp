#include "warp/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/shape.hpp"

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

Rectangle fit_rectangle(PixelSize shown, const Preparation& preparation) {
  if (shown.width == 0) fail(ErrorCode::invalid_argument, "the frame is empty");
  if (preparation.resize == Resize::fit_height || preparation.resize == Resize::limit) {
    const PixelSize wanted = wanted_size(shown, preparation);
    return {{0, std::min(wanted.width, preparation.width)},
            {0, std::min(wanted.height, preparation.height)}};
  }
  const double across = static_cast<double>(preparation.width) / shown.width;
  const double down = static_cast<double>(preparation.height) / shown.height;
  const double ratio =
      preparation.resize == Resize::crop ? std::max(across, down) : std::min(across, down);
  return {fit_extent(shown.width, preparation.width, ratio, preparation.resize),
          fit_extent(shown.height, preparation.height, ratio, preparation.resize)};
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

PixelSize wanted_size(PixelSize shown, const Preparation& preparation) {
  if (preparation.resize == Resize::fit_height) {
    const std::int64_t width =
        divide_up(std::int64_t{shown.width} * preparation.height, shown.height);
    return {static_cast<int>(std::min<std::int64_t>(width, INT32_MAX)), preparation.height};
  }
  if (preparation.resize != Resize::limit) return {preparation.width, preparation.height};

  const int width = std::max(preparation.limit.width, preparation.width);
  const int height = std::max(preparation.limit.height, preparation.height);
  const double ratio = std::min(
      {1.0, static_cast<double>(width) / shown.width, static_cast<double>(height) / shown.height});
  // PaddleOCR truncates, and then rounds halves to even.
  const auto side = [&](int pixels, int most) {
    const auto steps = static_cast<int>(std::nearbyint(std::trunc(pixels * ratio) / side_step));
    return std::min(std::max(steps, 1) * side_step, most);
  };
  return {side(shown.width, width), side(shown.height, height)};
}

Placement place(const Frame& frame, const Preparation& preparation, const Region& region) {
  const PixelSize shown = shown_size(frame, region);
  const Rectangle fitted = fit_rectangle(shown, preparation);
  const auto width = static_cast<float>(shown.width);
  const auto height = static_cast<float>(shown.height);
  return {.scale_x = static_cast<float>(fitted.x.size) / width,
          .scale_y = static_cast<float>(fitted.y.size) / height,
          .offset_x = static_cast<float>(fitted.x.offset),
          .offset_y = static_cast<float>(fitted.y.offset),
          .frame_width = width,
          .frame_height = height};
}

namespace warp {

FramePlan plan_frame(const Frame& frame, const Preparation& preparation, const Region& region) {
  const PixelSize shown = shown_size(frame, region);
  const Rectangle fitted = fit_rectangle(shown, preparation);
  return {.source = source_of(frame),
          .x = fit_axis(fitted.x, shown.width, preparation.width),
          .y = fit_axis(fitted.y, shown.height, preparation.height),
          .region = region ? perspective_of(region) : Perspective(),
          .padded = region.padded,
          .lens = region.lens};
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
