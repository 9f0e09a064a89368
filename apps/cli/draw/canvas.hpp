#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include <framewell/frame.hpp>

namespace framewell::cli {

using Color = std::array<std::uint8_t, 3>;

/// An RGB picture to draw on. What falls outside it is clipped.
class Canvas {
 public:
  /// Copies a host RGB frame.
  explicit Canvas(const Frame& rgb);

  int width() const noexcept { return width_; }
  int height() const noexcept { return height_; }

  void fill(int left, int top, int width, int height, Color color);
  /// Each dot of the font becomes a square of `scale` pixels.
  void write(int left, int top, std::string_view ascii, int scale, Color color);

  Frame finish() &&;

 private:
  int width_;
  int height_;
  std::vector<Color> pixels_;
};

}  // namespace framewell::cli
