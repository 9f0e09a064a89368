#include "core/pixel_layout.hpp"

#include <array>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell {
namespace {

constexpr std::array<PixelLayout, 17> layouts{{
    {"nv12", 2, 1, 1, 1, 1},
    {"p010", 2, 2, 1, 1, 1},
    {"i420", 3, 1, 1, 1, 1},
    {"i422", 3, 1, 1, 1, 0},
    {"i444", 3, 1, 1, 0, 0},
    {"i420_10", 3, 2, 1, 1, 1},
    {"i422_10", 3, 2, 1, 1, 0},
    {"i444_10", 3, 2, 1, 0, 0},
    {"i444_16", 3, 2, 1, 0, 0},
    {"rgb", 1, 1, 3},
    {"bgr", 1, 1, 3},
    {"rgba", 1, 1, 4},
    {"bgra", 1, 1, 4},
    {"gray8", 1, 1, 1},
    {"gray16", 1, 2, 1},
    {"rgb_float32", 1, 4, 3},
    {"gray_float32", 1, 4, 1},
}};

}  // namespace

std::string_view to_string(PixelFormat format) noexcept {
  const auto index = static_cast<std::size_t>(format);
  return index < layouts.size() ? layouts[index].name : "unknown";
}

const PixelLayout& layout_of(PixelFormat format) {
  const auto index = static_cast<std::size_t>(format);
  if (index >= layouts.size()) {
    fail(ErrorCode::invalid_argument, "{} is not a pixel format", static_cast<int>(format));
  }
  return layouts[index];
}

PlaneSize plane_size(const FrameView& view, int plane) {
  const PixelLayout& layout = layout_of(view.format);
  if (plane == 0) {
    return {std::int64_t{view.width} * layout.samples * layout.sample_bytes, view.height};
  }
  const int interleaved = layout.planes == 2 ? 2 : 1;
  return {divide_up(view.width, 1 << layout.chroma_shift_x) * interleaved * layout.sample_bytes,
          static_cast<int>(divide_up(view.height, 1 << layout.chroma_shift_y))};
}

void check_frame_size(std::int64_t width, std::int64_t height) {
  if (width < 1 || height < 1) {
    fail(ErrorCode::invalid_argument, "a frame of {}x{} has no pixels", width, height);
  }
  if (width > limits::frame_side || height > limits::frame_side) {
    fail(ErrorCode::limit_exceeded, "a frame of {}x{} is past the limit of {} pixels a side", width,
         height, limits::frame_side);
  }
}

}  // namespace framewell
