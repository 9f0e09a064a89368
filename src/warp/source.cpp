#include "warp/source.hpp"

#include <utility>

#include "core/pixel_layout.hpp"

namespace framewell::warp {
namespace {

struct Component {
  int plane;
  int first;  ///< In samples, as is the step.
  int step;
};

Component component_of(PixelFormat format, int index) {
  const PixelLayout& layout = layout_of(format);
  if (layout.planes == 3) return {index, 0, 1};
  if (layout.planes == 2 && index > 0) return {1, index - 1, 2};
  if (layout.samples == 1) return {0, 0, 1};
  const bool blue_first = format == PixelFormat::bgr || format == PixelFormat::bgra;
  return {0, blue_first ? 2 - index : index, layout.samples};
}

Encoding encoding_of(const PixelLayout& layout) {
  if (layout.mosaic) return layout.sample_bytes == 2 ? Encoding::mosaic16 : Encoding::mosaic8;
  if (layout.sample_bytes == 4) return Encoding::rgb_float32;
  if (layout.sample_bytes == 2) return layout.yuv() ? Encoding::yuv16 : Encoding::rgb16;
  return layout.yuv() ? Encoding::yuv8 : Encoding::rgb8;
}

/// Which of a mosaic's top left 2x2 pixels is red, counted row by row.
int red_pixel_of(PixelFormat format) {
  using enum PixelFormat;
  if (format == bayer_grbg8 || format == bayer_grbg16) return 1;
  if (format == bayer_gbrg8 || format == bayer_gbrg16) return 2;
  return format == bayer_bggr8 || format == bayer_bggr16 ? 3 : 0;
}

}  // namespace

Source source_of(const Frame& frame) {
  const FrameView& view = frame.view();
  const PixelLayout& layout = layout_of(view.format);
  Source source{
      .x = {.size = view.width, .reversed = view.mirrored, .chroma_shift = layout.chroma_shift_x},
      .y = {.size = view.height, .chroma_shift = layout.chroma_shift_y},
      .encoding = encoding_of(layout),
      .color = color_transform(view)};
  source.x.red_is_odd = red_pixel_of(view.format) % 2 != 0;
  source.y.red_is_odd = red_pixel_of(view.format) / 2 != 0;
  for (int index = 0; index < 3; ++index) {
    const Component component = component_of(view.format, index);
    const Plane& plane = view.planes[component.plane];
    source.origins[index] =
        static_cast<const std::byte*>(plane.data) + component.first * layout.sample_bytes;
    source.x.steps[index] = component.step * layout.sample_bytes;
    source.y.steps[index] = static_cast<int>(plane.pitch);
  }
  // A clockwise quarter turn brings the bottom row to the left.
  for (int turned = 0; turned < view.rotation; turned += 90) {
    std::swap(source.x, source.y);
    source.x.reversed = !source.x.reversed;
  }
  return source;
}

}  // namespace framewell::warp
