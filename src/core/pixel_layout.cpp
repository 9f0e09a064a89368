#include "core/pixel_layout.hpp"

#include <array>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell {
namespace {

constexpr std::array<PixelLayout, 28> layouts{{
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
    {"i420_16", 3, 2, 1, 1, 1},
    {"i422_16", 3, 2, 1, 1, 0},
    {"rgb16", 1, 2, 3},
    {.name = "bayer_rggb8", .sample_bytes = 1, .mosaic = true},
    {.name = "bayer_bggr8", .sample_bytes = 1, .mosaic = true},
    {.name = "bayer_grbg8", .sample_bytes = 1, .mosaic = true},
    {.name = "bayer_gbrg8", .sample_bytes = 1, .mosaic = true},
    {.name = "bayer_rggb16", .sample_bytes = 2, .mosaic = true},
    {.name = "bayer_bggr16", .sample_bytes = 2, .mosaic = true},
    {.name = "bayer_grbg16", .sample_bytes = 2, .mosaic = true},
    {.name = "bayer_gbrg16", .sample_bytes = 2, .mosaic = true},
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

std::int64_t dense_bytes(const FrameView& view) {
  std::int64_t bytes = 0;
  for (int plane = 0; plane < layout_of(view.format).planes; ++plane) {
    const PlaneSize size = plane_size(view, plane);
    bytes += size.row_bytes * size.rows;
  }
  return bytes;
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
