#pragma once

#include "warp/spatial/position.hpp"
#include "warp/spatial/random.hpp"

namespace framewell::warp {

/// Filters along a source's first axis, and writes that axis last. So neighbouring lanes always
/// read neighbouring lines, and one pass for each axis brings the axes back in order.
///
///   target[channel][y][x][i] = sum of weights[k] * source[channel][start + i + k][y][x]
struct FilterPass {
  static constexpr int max_taps = 128;
  static constexpr int max_channels = 1024;

  /// Without data it is noise, whose index is the offset that the strides give from `first_noise`.
  Array source;
  std::uint64_t noise_key = 0;
  std::int64_t first_noise = 0;
  BorderMode border = BorderMode::reflect;  ///< Not `constant` or `wrap`.
  float fill = 0;

  float* target = nullptr;
  int outputs = 0;  ///< On each line.
  bool accumulate = false;

  int start = 0;
  int taps = 0;
  float weights[max_taps] = {};
};

FRAMEWELL_SPATIAL std::int64_t line_count(const FilterPass& pass) {
  return std::int64_t{pass.source.side[1]} * pass.source.side[2];
}

FRAMEWELL_SPATIAL std::int64_t line_offset(const FilterPass& pass, int channel, std::int64_t line) {
  const Array& source = pass.source;
  const std::int64_t first = pass.first_noise + channel * source.channel_stride;
  if (source.side[1] == 1 || source.stride[1] == source.side[2] * source.stride[2]) {
    return first + line * source.stride[2];
  }
  return first + line / source.side[2] * source.stride[1] +
         line % source.side[2] * source.stride[2];
}

/// Where an index of the extended axis is stored, or -1 for the fill.
FRAMEWELL_SPATIAL int extended_index(int index, int side, BorderMode border) {
  if (index >= 0 && index < side) return index;
  if (border == BorderMode::grid_constant) return -1;
  Fixed position = index * one_voxel;
  fold(position, side, border, 0);
  return whole_part(position);
}

template <int Count>
FRAMEWELL_SPATIAL void read_source(const FilterPass& pass, const std::int64_t (&offsets)[Count],
                                   float (&values)[Count]) {
  if (pass.source.data == nullptr) {
    for (int i = 0; i < Count; ++i) values[i] = noise_at(pass.noise_key, offsets[i]);
    return;
  }
  const std::byte* at[Count];
  for (int i = 0; i < Count; ++i) at[i] = pass.source.data + offsets[i];
  read(pass.source.type, at, values);
}

}  // namespace framewell::warp
