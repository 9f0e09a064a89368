#include "cli/draw/canvas.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "cli/draw/font.hpp"

namespace framewell::cli {

Canvas::Canvas(const Frame& rgb)
    : width_(rgb.width()),
      height_(rgb.height()),
      pixels_(static_cast<std::size_t>(width_) * height_) {
  const Plane& plane = rgb.view().planes[0];
  for (std::int64_t y = 0; y < height_; ++y) {
    std::memcpy(&pixels_[y * width_], static_cast<const std::byte*>(plane.data) + y * plane.pitch,
                width_ * sizeof(Color));
  }
}

void Canvas::fill(int left, int top, int width, int height, Color color) {
  const int first = std::max(left, 0);
  const int count = std::min(left + width, width_) - first;
  if (count <= 0) return;
  for (std::int64_t y = std::max(top, 0); y < std::min(top + height, height_); ++y) {
    std::fill_n(&pixels_[y * width_ + first], count, color);
  }
}

void Canvas::write(int left, int top, std::string_view ascii, int scale, Color color) {
  for (const char character : ascii) {
    for (int row = 0; row < font::height; ++row) {
      for (int column = 0; column < font::width; ++column) {
        if (!font::dot(character, column, row)) continue;
        fill(left + column * scale, top + row * scale, scale, scale, color);
      }
    }
    left += font::advance * scale;
  }
}

Frame Canvas::finish() && {
  const auto pixels = std::make_shared<const std::vector<Color>>(std::move(pixels_));
  return Frame({.width = width_, .height = height_, .planes = {{{pixels->data()}}}}, pixels);
}

}  // namespace framewell::cli
