#pragma once

#include "warp/mosaic.hpp"

namespace framewell::warp {

/// The two stored rows or columns that a coordinate lies between.
struct Tap {
  int first = 0;
  int second = 0;
  float weight = 0;  ///< Of the second.
};

/// Whole coordinates are the centres of shown pixels. Outside the picture, its edge repeats.
FRAMEWELL_HOST_DEVICE Tap tap_at(const SourceAxis& axis, float coordinate) {
  const int last = axis.size - 1;
  const float positive = coordinate > 0 ? coordinate : 0;
  const float inside = positive < static_cast<float>(last) ? positive : static_cast<float>(last);
  const int first = static_cast<int>(inside);
  return {stored_index(axis, first), stored_index(axis, first < last ? first + 1 : last),
          inside - static_cast<float>(first)};
}

template <typename Sample>
FRAMEWELL_HOST_DEVICE Sample load(const std::byte* address) {
#ifdef __CUDA_ARCH__
  // Known to be read-only, so loads may be issued ahead of earlier pixels' stores.
  return __ldg(reinterpret_cast<const Sample*>(address));
#else
  return *reinterpret_cast<const Sample*>(address);
#endif
}

FRAMEWELL_HOST_DEVICE const std::byte* row_start(const Source& source, int component, int row) {
  return advance(source.origins[component], source.y, component, row);
}

/// At a stored column and row.
template <typename Format>
FRAMEWELL_HOST_DEVICE Color color_at(const Source& source, int column, int row) {
  const auto read = [&](int component, int x, int y) {
    return load<typename Format::Sample>(
        advance(row_start(source, component, y), source.x, component, x));
  };
  if constexpr (Format::mosaic) {
    const Color levels = demosaic(source, column, row, [&](int x, int y) { return read(0, x, y); });
    return to_color<false>(source.color, levels[0], levels[1], levels[2]);
  } else {
    return to_color<Format::yuv>(source.color, read(0, column, row), read(1, column, row),
                                 read(2, column, row));
  }
}

/// Bilinear, between colours that are already converted and clamped.
template <typename Format>
FRAMEWELL_HOST_DEVICE Color sample(const Source& source, const Tap& x, const Tap& y) {
  const auto along = [&](int row) {
    return blend(color_at<Format>(source, x.first, row), color_at<Format>(source, x.second, row),
                 x.weight);
  };
  return blend(along(y.first), along(y.second), y.weight);
}

}  // namespace framewell::warp
