#pragma once

#include <array>
#include <optional>
#include <vector>

#include "cli/warp/array.hpp"
#include "cli/warp/nifti_header.hpp"

namespace framewell::cli {

/// An image or a volume, with what its file said of it.
struct Picture {
  Array array;
  ChannelAxis channels = ChannelAxis::none;
  std::optional<NiftiHeader> nifti;
  /// Of a PNG whose values are indices, as red, green, blue and alpha.
  std::vector<std::array<std::uint8_t, 4>> palette;

  std::int64_t channel_count() const {
    if (channels == ChannelAxis::none) return 1;
    return channels == ChannelAxis::first ? array.shape().front() : array.shape().back();
  }

  /// The shape less its channels.
  Shape sides() const {
    const Shape& shape = array.shape();
    return {shape.begin() + (channels == ChannelAxis::first ? 1 : 0),
            shape.end() - (channels == ChannelAxis::last ? 1 : 0)};
  }

  /// Its shape if it had these sides.
  Shape shape_with(Shape other_sides) const {
    if (channels == ChannelAxis::first) other_sides.insert(other_sides.begin(), channel_count());
    if (channels == ChannelAxis::last) other_sides.push_back(channel_count());
    return other_sides;
  }
};

/// Rows of interleaved pixels, yet to be filled. Grey has no axis for its channel.
inline Picture blank_image(DataType type, std::int64_t height, std::int64_t width, int channels) {
  if (channels == 1) return {Array(type, {height, width})};
  return {Array(type, {height, width, channels}), ChannelAxis::last};
}

}  // namespace framewell::cli
