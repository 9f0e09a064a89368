#pragma once

#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

#include <framewell/frame.hpp>

#include "core/pixel_layout.hpp"

namespace framewell::test {

using ByteString = std::vector<std::byte>;

inline std::vector<PixelFormat> all_pixel_formats() {
  std::vector<PixelFormat> formats;
  for (int i = 0; to_string(static_cast<PixelFormat>(i)) != "unknown"; ++i) {
    formats.push_back(static_cast<PixelFormat>(i));
  }
  return formats;
}

enum class Texture { flat, smooth, grainy, patchy, alternating, noise };

/// A host frame with a margin round each plane, which nothing may write.
class TestPicture {
 public:
  static constexpr std::byte margin_value{0xA5};

  /// A negative `slack` gives a negative pitch.
  TestPicture(PixelFormat format, int width, int height, int slack = 0)
      : view{.format = format, .width = width, .height = height} {
    const int sample = layout_of(format).sample_bytes;
    for (int plane = 0; plane < layout_of(format).planes; ++plane) {
      const PlaneSize size = plane_size(view, plane);
      const std::int64_t margin = std::int64_t{std::abs(slack)} * sample;
      const std::int64_t pitch = size.row_bytes + margin;
      memory_[plane].assign(pitch * size.rows + margin, margin_value);
      std::byte* top = memory_[plane].data() + margin;
      view.planes[plane] =
          slack < 0 ? Plane{top + pitch * (size.rows - 1), -pitch} : Plane{top, pitch};
    }
  }
  TestPicture(TestPicture&&) = default;

  /// With `top_bits`, 16-bit samples use only so many.
  TestPicture& paint(Texture texture, unsigned seed, int top_bits = 16) {
    std::minstd_rand random(seed + 1);
    const bool wide = layout_of(view.format).sample_bytes == 2;
    for_each_row([&](std::byte* row, std::int64_t bytes, int y) {
      for (int x = 0; x < bytes / (wide ? 2 : 1); ++x) {
        const unsigned dice = random() >> 8;
        const unsigned slope = x / 3 + y + seed;
        const bool loud = texture == Texture::patchy && (x / 24 + y / 5) % 3 == 0;
        unsigned value = texture == Texture::noise || loud ? dice : slope;
        if (texture == Texture::flat) value = 200 + seed;
        if (texture == Texture::grainy) value += dice % 7;
        if (texture == Texture::alternating) value = (x + y) % 2;
        if (wide) value <<= 16 - top_bits;
        std::memcpy(row + (wide ? 2 * x : x), &value, wide ? 2 : 1);
      }
    });
    return *this;
  }

  ByteString dense() const {
    ByteString all;
    for_each_row(
        [&](std::byte* row, std::int64_t bytes, int) { all.insert(all.end(), row, row + bytes); });
    return all;
  }

  bool margins_untouched() const {
    std::int64_t changed = 0;
    for (const ByteString& plane : memory_) changed += std::ssize(plane) - count_margin(plane);
    const ByteString inside = dense();
    return changed == std::ssize(inside) - count_margin(inside);
  }

  std::byte& byte_at(int x, int y) const {
    return static_cast<std::byte*>(output().planes[0].data)[y * view.planes[0].pitch + x];
  }

  Frame frame() const { return Frame(view); }
  OutputFrame output() const { return output_of(view); }

  static OutputFrame output_of(const FrameView& view) {
    OutputFrame output{view.format, view.width, view.height, {}, view.location};
    for (int i = 0; i < 3; ++i) {
      output.planes[i] = {const_cast<void*>(view.planes[i].data), view.planes[i].pitch};
    }
    return output;
  }

  /// Each plane with its margins.
  std::array<ByteString, 3>& memory() { return memory_; }

  FrameView view;

 private:
  static std::int64_t count_margin(const ByteString& bytes) {
    return std::count(bytes.begin(), bytes.end(), margin_value);
  }

  template <typename Visit>
  void for_each_row(const Visit& visit) const {
    for (int plane = 0; plane < layout_of(view.format).planes; ++plane) {
      const PlaneSize size = plane_size(view, plane);
      auto* top = static_cast<std::byte*>(const_cast<void*>(view.planes[plane].data));
      for (int y = 0; y < size.rows; ++y)
        visit(top + y * view.planes[plane].pitch, size.row_bytes, y);
    }
  }

  std::array<ByteString, 3> memory_;
};

}  // namespace framewell::test
