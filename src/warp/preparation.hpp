#pragma once

#include <array>
#include <cstdint>

#include <framewell/frame.hpp>
#include <framewell/model.hpp>

#include "warp/region.hpp"

namespace framewell {

/// InputOptions with everything decided.
struct Preparation {
  int width = 0;
  int height = 0;
  int channels = 3;  ///< Or 1, for luma.
  Resize resize = Resize::letterbox;
  ChannelOrder order = ChannelOrder::rgb;
  float scale = 1.0F / 255;
  std::array<float, 3> mean{0, 0, 0};
  std::array<float, 3> deviation{1, 1, 1};
  float padding = 114;
  /// What Resize::limit shrinks to, where that is more than this input's own size.
  PixelSize limit;
};

/// Where prepared pixels go. Strides are in elements.
struct ImageTarget {
  void* data = nullptr;
  DataType type = DataType::float32;  ///< float32, float16 or uint8.
  std::int64_t frame_stride = 0;
  std::int64_t channel_stride = 0;
  std::int64_t row_stride = 0;
  std::int64_t pixel_stride = 0;
  /// Channels past the model's own, up to this count, are written as zero. The `cuda` back end
  /// asks for packed float16 pixels of 4 channels, which is the path that has to be fast.
  int padded_channels = 0;
};

/// Where a frame lies in the network's input, so that boxes can be mapped back.
struct Placement {
  float scale_x = 1;  ///< input = shown * scale + offset
  float scale_y = 1;
  float offset_x = 0;
  float offset_y = 0;
  float frame_width = 0;  ///< As shown.
  float frame_height = 0;
};

/// With a region, "the frame" is its upright picture.
Placement place(const Frame& frame, const Preparation& preparation, const Region& region = {});

/// The multiple that Resize::limit rounds sides to, which is the stride of most networks.
inline constexpr int side_step = 32;

/// The least input that holds a picture without squeezing it.
PixelSize wanted_size(PixelSize shown, const Preparation& preparation);

/// The CPU path: writes a host frame as entry `index` of the target.
void prepare(const Frame& frame, const Preparation& preparation, const ImageTarget& target,
             int index, const Region& region = {});

/// A host frame as a viewer shows it, in packed RGB.
Frame to_rgb(const Frame& frame);

}  // namespace framewell
