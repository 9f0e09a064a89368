extern "C" {
#include <libswscale/swscale.h>
}

#include <limits>

#include "support/support.hpp"
#include "warp/frames.hpp"

namespace framewell::test {
namespace {

using enum PixelFormat;

Bytes by_ffmpeg(const FrameView& view, AVPixelFormat format) {
  SwsContext* context =
      sws_getContext(view.width, view.height, format, view.width, view.height, AV_PIX_FMT_RGB24,
                     SWS_POINT | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT, nullptr, nullptr, nullptr);
  const int* table = sws_getCoefficients(view.matrix == ColorMatrix::bt709    ? SWS_CS_ITU709
                                         : view.matrix == ColorMatrix::bt2020 ? SWS_CS_BT2020
                                                                              : SWS_CS_ITU601);
  const bool full = view.range == ColorRange::full || !layout_of(view.format).yuv();
  sws_setColorspaceDetails(context, table, full ? 1 : 0, table, 1, 0, 1 << 16, 1 << 16);

  // FFmpeg reads and writes past the ends of planes, so it gets roomy copies.
  constexpr int pitch = 512;
  std::array<Bytes, 4> copies;
  std::array<const std::uint8_t*, 4> planes{};
  for (int plane = 0; plane < layout_of(view.format).planes; ++plane) {
    const PlaneSize size = plane_size(view, plane);
    copies[plane].resize(pitch * (size.rows + 1));
    planes[plane] = copies[plane].data();
    const auto* top = static_cast<const std::uint8_t*>(view.planes[plane].data);
    for (int y = 0; y < size.rows; ++y) {
      std::memcpy(&copies[plane][y * pitch], top + y * view.planes[plane].pitch, size.row_bytes);
    }
  }
  Bytes converted(view.width * view.height * 3 + pitch);
  const std::array<int, 4> pitches{pitch, pitch, pitch, 0};
  const std::array<std::uint8_t*, 4> to{converted.data()};
  const std::array<int, 4> to_pitches{view.width * 3};
  sws_scale(context, planes.data(), pitches.data(), 0, view.height, to.data(), to_pitches.data());
  sws_freeContext(context);
  converted.resize(converted.size() - pitch);
  return converted;
}

TEST(Color, EveryMatrixRangeDepthAndSubsamplingIsWithinTwoLevelsOfFfmpeg) {
  struct Case {
    PixelFormat ours;
    AVPixelFormat theirs;
    int bits = 0;
  };
  const std::vector<Case> formats{{nv12, AV_PIX_FMT_NV12},
                                  {p010, AV_PIX_FMT_P010},
                                  {i420, AV_PIX_FMT_YUV420P},
                                  {i422, AV_PIX_FMT_YUV422P},
                                  {i444, AV_PIX_FMT_YUV444P},
                                  {i420_10, AV_PIX_FMT_YUV420P10},
                                  {i422_10, AV_PIX_FMT_YUV422P10},
                                  {i444_10, AV_PIX_FMT_YUV444P10},
                                  {i444_16, AV_PIX_FMT_YUV444P16},
                                  {rgb, AV_PIX_FMT_RGB24},
                                  {bgr, AV_PIX_FMT_BGR24},
                                  {rgba, AV_PIX_FMT_RGBA},
                                  {bgra, AV_PIX_FMT_BGRA},
                                  {gray8, AV_PIX_FMT_GRAY8},
                                  {gray16, AV_PIX_FMT_GRAY16},
                                  {i420_16, AV_PIX_FMT_YUV420P16},
                                  {i422_16, AV_PIX_FMT_YUV422P16},
                                  {rgb16, AV_PIX_FMT_RGB48},
                                  {i420_16, AV_PIX_FMT_YUV420P9, 9},
                                  {i422_16, AV_PIX_FMT_YUV422P14, 14},
                                  {i444_10, AV_PIX_FMT_YUV444P12, 12},
                                  {gray16, AV_PIX_FMT_GRAY12, 12}};
  std::mt19937 random(1);
  // Plenty of these colours need clamping. Yet wilder chroma overflows FFmpeg's integers.
  const auto level = [&](int plane, int, int) {
    return plane == 0 ? random() % 1021 / 4.0 : 32 + random() % 768 / 4.0;
  };
  for (const Case& each : formats) {
    for (const ColorMatrix matrix : {ColorMatrix::bt601, ColorMatrix::bt709, ColorMatrix::bt2020}) {
      for (const ColorRange range : {ColorRange::limited, ColorRange::full}) {
        const Frame frame = make_frame({.format = each.ours,
                                        .width = 64,
                                        .height = 32,
                                        .matrix = matrix,
                                        .range = range,
                                        .bits = each.bits},
                                       {}, level);
        EXPECT_LE(largest_difference(rgb_bytes(frame), by_ffmpeg(frame.view(), each.theirs)), 2)
            << to_string(each.ours) << ", bits " << each.bits << ", matrix "
            << static_cast<int>(matrix) << ", range " << static_cast<int>(range);
      }
    }
  }
}

TEST(Color, ASolidColourGivesConstantPlanesThatEqualTheFormula) {
  const std::array<double, 3> color{200, 90, 30};
  for (const PixelFormat format : {rgb, rgb16, rgb_float32}) {
    const Frame frame = make_frame({.format = format, .width = 37, .height = 23}, {},
                                   [&](int, int x, int) { return color[x % 3]; });
    for (const ChannelOrder order : {ChannelOrder::rgb, ChannelOrder::bgr}) {
      const Preparation preparation{.width = 16,
                                    .height = 30,
                                    .resize = Resize::stretch,
                                    .order = order,
                                    .mean = {0.1F, 0.5F, 0.3F},
                                    .deviation = {0.2F, 0.7F, 1.5F}};
      std::vector<double> expected;
      for (int channel = 0; channel < 3; ++channel) {
        const double level = color[order == ChannelOrder::bgr ? 2 - channel : channel];
        expected.insert(expected.end(), 16 * 30,
                        (level / 255 - preparation.mean[channel]) / preparation.deviation[channel]);
      }
      EXPECT_LT(largest_difference(prepared(frame, preparation), expected), 1e-5);
    }
  }
}

TEST(Color, AOneChannelModelGetsLuma) {
  const Preparation preparation{.width = 1, .height = 1, .channels = 1, .scale = 1};
  const std::array<double, 3> color{200, 90, 30};
  const Frame frame = make_frame({.format = rgb, .width = 2, .height = 2}, {},
                                 [&](int, int x, int) { return color[x % 3]; });
  EXPECT_NEAR(prepared(frame, preparation)[0], 0.299 * 200 + 0.587 * 90 + 0.114 * 30, 1e-3);
}

TEST(Color, DeepFormatsKeepTheirPrecision) {
  for (const PixelFormat format : {gray16, rgb16, bayer_grbg16, gray_float32}) {
    const Frame frame = make_frame({.format = format, .width = 1, .height = 1}, {},
                                   [](int, int, int) { return 100.25; });
    EXPECT_NEAR(prepared(frame, {.width = 1, .height = 1, .scale = 1})[2], 100.25, 0.01);
  }
}

TEST(Color, TheLargestSampleOfItsBitsIsWhiteAndSoIsAnyAbove) {
  const std::array<std::uint16_t, 4> values{0, 819, 4095, 4096};
  const Frame frame(
      {.format = gray16, .width = 4, .height = 1, .planes = {Plane{values.data()}}, .bits = 12});
  EXPECT_THAT(prepared(frame, {.width = 4, .height = 1, .channels = 1}),
              testing::Pointwise(testing::FloatNear(1e-6F), {0.0F, 0.2F, 1.0F, 1.0F}));
}

TEST(Color, FloatsOutsideTheRangeAreClampedAndNanIsBlack) {
  const std::array<float, 4> values{-3, 7, std::numeric_limits<float>::quiet_NaN(), 0.5F};
  const Frame frame(
      {.format = gray_float32, .width = 4, .height = 1, .planes = {Plane{values.data()}}});
  EXPECT_THAT(prepared(frame, {.width = 4, .height = 1, .channels = 1}),
              testing::Pointwise(testing::FloatNear(1e-6F), {0.0F, 1.0F, 0.0F, 0.5F}));
}

}  // namespace
}  // namespace framewell::test
