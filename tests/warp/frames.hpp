#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <random>
#include <vector>

#include "core/pixel_layout.hpp"
#include "warp/preparation.hpp"

namespace framewell::test {

using Bytes = std::vector<std::uint8_t>;

inline std::vector<PixelFormat> all_formats() {
  std::vector<PixelFormat> formats;
  for (int index = 0; to_string(static_cast<PixelFormat>(index)) != "unknown"; ++index) {
    formats.push_back(static_cast<PixelFormat>(index));
  }
  return formats;
}

/// How a test frame lies in memory, in samples.
struct Storage {
  int skipped = 0;  ///< Before each plane, so that it is not aligned.
  int gap = 0;      ///< Between rows; each plane after the first has one more.
  bool bottom_up = false;
};

/// Stores a level of 8-bit video, with a fraction for deeper formats to keep.
inline void store_level(const FrameView& view, double level, std::uint8_t* to) {
  const auto put = [&](auto sample) { std::memcpy(to, &sample, sizeof sample); };
  const PixelLayout& layout = layout_of(view.format);
  if (layout.sample_bytes == 1) return put(static_cast<std::uint8_t>(level));
  if (layout.sample_bytes == 4) return put(static_cast<float>(level / 255));
  const int words = 1 << (view.bits != 0 ? view.bits : 16);
  if (!layout.yuv()) return put(static_cast<std::uint16_t>(level * (words - 1) / 255));
  if (view.bits != 0) return put(static_cast<std::uint16_t>(level * words / 256));
  const int ten_bits = static_cast<int>(level * 4);
  put(static_cast<std::uint16_t>(layout.name.ends_with("_10") ? ten_bits : ten_bits << 6));
}

/// The owner of a test frame. Each plane ends with its last sample, so sanitizers see an overrun.
using Planes = std::array<Bytes, 3>;

/// Fills in `view`'s planes, with level(plane, sample in the row, row).
template <typename Level>
Frame make_frame(FrameView view, Storage storage, Level&& level) {
  const auto planes = std::make_shared<Planes>();
  const PixelLayout& layout = layout_of(view.format);
  const int sample = layout.sample_bytes;
  for (int plane = 0; plane < layout.planes; ++plane) {
    const PlaneSize size = plane_size(view, plane);
    const std::int64_t pitch =
        size.row_bytes + (storage.gap > 0 ? storage.gap + plane : 0) * sample;
    const std::int64_t last_row = pitch * (size.rows - 1);
    Bytes& bytes = (*planes)[plane];
    bytes.assign(storage.skipped * sample + last_row + size.row_bytes, 0xEE);
    std::uint8_t* top =
        bytes.data() + storage.skipped * sample + (storage.bottom_up ? last_row : 0);
    view.planes[plane] = {top, storage.bottom_up ? -pitch : pitch};
    for (int y = 0; y < size.rows; ++y) {
      for (int x = 0; x < size.row_bytes / sample; ++x) {
        store_level(view, level(plane, x, y), top + y * view.planes[plane].pitch + x * sample);
      }
    }
  }
  return Frame(view, planes);
}

/// The same seed gives the same picture in any storage.
inline Frame noise_frame(const FrameView& view, unsigned seed, Storage storage = {}) {
  std::mt19937 random(seed);
  return make_frame(view, storage, [&](int, int, int) { return random() % 1021 / 4.0; });
}

inline ImageTarget planar_target(void* data, DataType type, const Preparation& preparation) {
  const std::int64_t plane = preparation.width * preparation.height;
  return {data, type, preparation.channels * plane, plane, preparation.width, 1};
}

/// [C,H,W] by the CPU path.
inline std::vector<float> prepared(const Frame& frame, const Preparation& preparation) {
  std::vector<float> values(preparation.channels * preparation.height * preparation.width);
  prepare(frame, preparation, planar_target(values.data(), DataType::float32, preparation), 0);
  return values;
}

/// Infinite for other sizes or a NaN.
template <typename A, typename B>
double largest_difference(const std::vector<A>& a, const std::vector<B>& b) {
  if (a.size() != b.size()) return HUGE_VAL;
  double largest = 0;
  for (std::size_t index = 0; index < a.size(); ++index) {
    const double difference = std::abs(static_cast<double>(a[index]) - b[index]);
    if (std::isnan(difference)) return HUGE_VAL;
    largest = std::max(largest, difference);
  }
  return largest;
}

inline Bytes rgb_bytes(const Frame& frame) {
  const Frame rgb = to_rgb(frame);
  const auto* first = static_cast<const std::uint8_t*>(rgb.view().planes[0].data);
  return {first, first + rgb.width() * rgb.height() * 3};
}

}  // namespace framewell::test
