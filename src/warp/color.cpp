#include "warp/color.hpp"

#include "core/pixel_layout.hpp"

namespace framewell::warp {
namespace {

struct LumaWeights {
  double red;
  double blue;
};

LumaWeights luma_weights(ColorMatrix matrix) {
  if (matrix == ColorMatrix::bt709) return {0.2126, 0.0722};
  if (matrix == ColorMatrix::bt2020) return {0.2627, 0.0593};
  return {0.299, 0.114};
}

struct Depth {
  double step;   ///< What one level of 8-bit video is worth.
  double white;  ///< At full range.
};

Depth depth_of(int bits) { return {(1 << bits) / 256.0, (1 << bits) - 1.0}; }

Depth depth_of(const FrameView& view) {
  using enum PixelFormat;
  if (view.bits != 0) return depth_of(view.bits);
  const PixelFormat format = view.format;
  if (format == i420_10 || format == i422_10 || format == i444_10) return depth_of(10);
  const PixelLayout& layout = layout_of(format);
  if (layout.sample_bytes == 4) return {1, 1};
  if (layout.sample_bytes == 2 && layout.yuv()) return {256, 1023 << 6};
  return depth_of(8 * layout.sample_bytes);
}

}  // namespace

ColorTransform color_transform(const FrameView& view) {
  const Depth depth = depth_of(view);
  if (!layout_of(view.format).yuv()) return {.gain = static_cast<float>(1 / depth.white)};

  const bool limited = view.range == ColorRange::limited;
  const double chroma_span = limited ? 224 * depth.step : depth.white;
  const LumaWeights luma = luma_weights(view.matrix);
  const double green = 1 - luma.red - luma.blue;
  const double red_v = 2 * (1 - luma.red) / chroma_span;
  const double blue_u = 2 * (1 - luma.blue) / chroma_span;
  return {.gain = static_cast<float>(1 / (limited ? 219 * depth.step : depth.white)),
          .black = static_cast<float>(limited ? 16 * depth.step : 0),
          .neutral = static_cast<float>(128 * depth.step),
          .red_v = static_cast<float>(red_v),
          .green_u = static_cast<float>(-blue_u * luma.blue / green),
          .green_v = static_cast<float>(-red_v * luma.red / green),
          .blue_u = static_cast<float>(blue_u)};
}

}  // namespace framewell::warp
