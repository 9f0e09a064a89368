#pragma once

#include "codec/frame/group.hpp"

/// The coder sees a tile as one grey rectangle, with the components side by side. Columns past the
/// picture's edge repeat the last one, which costs no bits.
namespace framewell::codec {

/// From a sample to its pixel's green, in samples, or 0 if it is coded as it is.
FRAMEWELL_HOST_DEVICE int step_to_green(const Sheet& tile, int component) {
  return tile.less_green && component < 3 ? 1 - component : 0;
}

/// Reads one strip of a tile from the picture, at any alignment.
template <typename SampleType>
class StripSource {
 public:
  using Sample = SampleType;
  struct Fetched {
    Group own;
    Group green;
  };

  FRAMEWELL_HOST_DEVICE StripSource(const Sheet& tile, int strip)
      : data_(tile.data), pitch_(tile.pitch) {
    const int columns = columns_of_each(tile.components);
    const int component = std::min(strip * strip_width / columns, tile.components - 1);
    const int last_pixel = (tile.row_samples - 1) / tile.components;
    FRAMEWELL_UNROLL
    for (int i = 0; i < strip_width; ++i) {
      const int pixel = std::min(strip * strip_width + i - component * columns, last_pixel);
      at_[i] = std::min(pixel * tile.components + component, tile.row_samples - 1);
    }
    green_ = step_to_green(tile, component);
  }

  /// These two are apart, so that a kernel can ask for a row long before it needs it.
  FRAMEWELL_HOST_DEVICE Fetched fetch(int row) const {
    const auto* samples = reinterpret_cast<const Sample*>(data_ + row * pitch_);
    Fetched fetched{};
    FRAMEWELL_UNROLL
    for (int i = 0; i < strip_width; ++i) {
      fetched.own[i] = samples[at_[i]];
      if (green_ != 0) fetched.green[i] = (samples + green_)[at_[i]];
    }
    return fetched;
  }

  FRAMEWELL_HOST_DEVICE Group arrange(const Fetched& fetched) const {
    Group group;
    FRAMEWELL_UNROLL
    for (int i = 0; i < strip_width; ++i) {
      group[i] = ((fetched.own[i] - fetched.green[i]) << (32 - sample_bits<Sample>)) +
                 (green_ != 0 ? centre : 0);
    }
    return group;
  }

  /// Which of a row's samples the strip has.
  FRAMEWELL_HOST_DEVICE const std::array<std::uint32_t, strip_width>& places() const { return at_; }

 private:
  const std::byte* data_;
  std::int64_t pitch_;
  std::array<std::uint32_t, strip_width> at_{};
  int green_ = 0;
};

template <typename Source>
FRAMEWELL_HOST_DEVICE Group row_of(const Source& source, int row) {
  return source.arrange(source.fetch(row));
}

/// The way back: finds one of the picture's samples in each row of the grey rectangle.
template <typename Sample>
class SamplePlace {
 public:
  SamplePlace() = default;
  FRAMEWELL_HOST_DEVICE SamplePlace(const Sheet& tile, int sample) {
    const int columns = columns_of_each(tile.components);
    const int component = sample % tile.components;
    column_ = component * columns + sample / tile.components;
    green_ = step_to_green(tile, component) * columns;
  }

  FRAMEWELL_HOST_DEVICE Sample in(const Sample* row) const {
    constexpr Sample half = centre >> (32 - sample_bits<Sample>);
    return green_ == 0 ? row[column_] : row[column_] + row[column_ + green_] + half;
  }

 private:
  int column_ = 0;
  int green_ = 0;
};

}  // namespace framewell::codec
