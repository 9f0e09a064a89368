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

Depth depth_of(PixelFormat format) {
  using enum PixelFormat;
  if (format == i420_10 || format == i422_10 || format == i444_10) return {4, 1023};
  if (format == p010 || format == i444_16) return {256, 1023 << 6};
  if (format == gray16) return {256, 65535};
  if (format == rgb_float32 || format == gray_float32) return {1, 1};
  return {1, 255};
}

}  // namespace

ColorTransform color_transform(const FrameView& view) {
  const Depth depth = depth_of(view.format);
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
