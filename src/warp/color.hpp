#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include <framewell/frame.hpp>

#include "core/host_device.hpp"

namespace framewell::warp {

/// Red, green and blue from 0 to 1, or the network's three channels.
using Color = std::array<float, 3>;

/// From a frame's samples to a colour. RGB, grey and mosaics use `gain` alone.
struct ColorTransform {
  float gain = 1;
  float black = 0;
  float neutral = 0;  ///< The chroma of grey.
  float red_v = 0;
  float green_u = 0;
  float green_v = 0;
  float blue_u = 0;
};

ColorTransform color_transform(const FrameView& view);

/// To the range from 0 to 1, with NaN as 0.
FRAMEWELL_HOST_DEVICE float saturate(float value) {
#ifdef __CUDA_ARCH__
  return __saturatef(value);
#else
  const float positive = value > 0 ? value : 0;
  return positive < 1 ? positive : 1;
#endif
}

/// `sample - origin`, exactly, for a whole number `origin`.
template <typename Sample>
FRAMEWELL_HOST_DEVICE float above(Sample sample, float origin) {
#ifdef __CUDA_ARCH__
  // A GPU converts integers at an eighth of the rate at which it adds. From 2^23 on, the low bits
  // of a float count ones.
  if constexpr (std::is_integral_v<Sample>) {
    return __uint_as_float(0x4B000000U | sample) - (0x1p23F + origin);
  }
#endif
  return static_cast<float>(sample) - origin;
}

template <bool yuv, typename Sample>
FRAMEWELL_HOST_DEVICE Color to_color(const ColorTransform& to, Sample first, Sample second,
                                     Sample third) {
  if constexpr (yuv) {
    const float luma = above(first, to.black) * to.gain;
    const float u = above(second, to.neutral);
    const float v = above(third, to.neutral);
    return {saturate(luma + to.red_v * v), saturate(luma + to.green_u * u + to.green_v * v),
            saturate(luma + to.blue_u * u)};
  } else {
    return {saturate(above(first, 0) * to.gain), saturate(above(second, 0) * to.gain),
            saturate(above(third, 0) * to.gain)};
  }
}

FRAMEWELL_HOST_DEVICE float blend(float from, float to, float weight) {
  return from + (to - from) * weight;
}

FRAMEWELL_HOST_DEVICE Color blend(const Color& from, const Color& to, float weight) {
  return {blend(from[0], to[0], weight), blend(from[1], to[1], weight),
          blend(from[2], to[2], weight)};
}

/// From a colour to the network's channels: order or luma, scale, mean and deviation in one.
/// Channels that the network lacks come out as zero.
struct ChannelMix {
  std::array<Color, 3> weights{};
  Color bias{};
  Color padding{};  ///< The channels of a letterbox's margins.
};

FRAMEWELL_HOST_DEVICE float mix_channel(const ChannelMix& mix, int channel, const Color& color) {
  const Color& weights = mix.weights[channel];
  return mix.bias[channel] + weights[0] * color[0] + weights[1] * color[1] + weights[2] * color[2];
}

FRAMEWELL_HOST_DEVICE Color mix_channels(const ChannelMix& mix, const Color& color) {
  return {mix_channel(mix, 0, color), mix_channel(mix, 1, color), mix_channel(mix, 2, color)};
}

FRAMEWELL_HOST_DEVICE std::uint8_t to_byte(float level) {
  const float rounded = level + 0.5F;
  const float positive = rounded > 0 ? rounded : 0;
  return static_cast<std::uint8_t>(positive < 255 ? positive : 255);
}

}  // namespace framewell::warp
