#pragma once

#include "warp/preparation.hpp"
#include "warp/sampler.hpp"

namespace framewell::warp {

/// How one axis of the network's input runs over the frame.
struct AxisFit {
  int begin = 0;  ///< The pixels from `begin` to `end` show the frame, and the rest are padding.
  int end = 0;
  float start = 0;  ///< The frame's coordinate under the centre of pixel `begin`.
  float step = 1;
};

FRAMEWELL_HOST_DEVICE bool covers(const AxisFit& fit, int pixel) {
  return pixel >= fit.begin && pixel < fit.end;
}

FRAMEWELL_HOST_DEVICE float coordinate_of(const AxisFit& fit, int pixel) {
  return fit.start + static_cast<float>(pixel - fit.begin) * fit.step;
}

/// All that preparing one frame needs. The default one is padding alone.
struct alignas(16) FramePlan {
  Source source;
  AxisFit x;
  AxisFit y;
  Perspective region;  ///< With one, the fits run over its upright picture.
  bool padded = false;
  CameraLens lens;
};

/// The weight that bilinear sampling gives the frame, and not what lies round it.
FRAMEWELL_HOST_DEVICE float share_inside(const SourceAxis& axis, float coordinate) {
  const float before = coordinate + 1;
  const float after = static_cast<float>(axis.size) - coordinate;
  const float nearer = before < after ? before : after;
  return nearer > 1 ? 1 : nearer > 0 ? nearer : 0;
}

/// The network's channels at a pixel that the fits cover. Beyond a region's outermost pixels, as
/// beyond a frame's, they repeat.
FRAMEWELL_HOST_DEVICE Color sample_region(const FramePlan& plan, const ChannelMix& mix, int x,
                                          int y) {
  const auto centre = [](float coordinate, float size) {
    return (coordinate < 0 ? 0 : coordinate > size - 1 ? size - 1 : coordinate) + 0.5F;
  };
  Point at = project(plan.region, centre(coordinate_of(plan.x, x), plan.region.width),
                     centre(coordinate_of(plan.y, y), plan.region.height));
  const bool seen = to_recorded(plan.lens, at);
  const float column = at.x - 0.5F;
  const float row = at.y - 0.5F;
  const Source& source = plan.source;
  const Tap across = tap_at(source.x, column);
  const Tap down = tap_at(source.y, row);
  // Only this is compiled for each format. Plain frames share the kernel, and were slower on an
  // H200 with the lens inlined for every format and pixel.
  Color color{};
  with_encoding(source.encoding,
                [&](auto format) { color = sample<decltype(format)>(source, across, down); });
  const Color channels = mix_channels(mix, color);
  if (!plan.padded) return channels;
  return blend(mix.padding, channels,
               seen ? share_inside(source.x, column) * share_inside(source.y, row) : 0);
}

FramePlan plan_frame(const Frame& frame, const Preparation& preparation, const Region& region = {});

ChannelMix channel_mix(const Preparation& preparation);

/// Throws for a type that no model takes as an image.
void check_target(const ImageTarget& target);

}  // namespace framewell::warp
