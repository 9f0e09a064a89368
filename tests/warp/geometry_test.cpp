#include "core/elements.hpp"
#include "support/support.hpp"
#include "warp/frames.hpp"

namespace framewell::test {
namespace {

struct Window {
  int left;
  int top;
  int width;
  int height;
};

/// Packed RGB resized into a window of [C,H,W] levels, straight from the definition.
std::vector<double> resized(const Bytes& rgb, int width, int height, const Window& window,
                            const Preparation& preparation) {
  std::vector<double> levels;
  for (int channel = 0; channel < 3; ++channel) {
    for (int y = -window.top; y < preparation.height - window.top; ++y) {
      for (int x = -window.left; x < preparation.width - window.left; ++x) {
        const double u = std::clamp((x + 0.5) * width / window.width - 0.5, 0.0, width - 1.0);
        const double v = std::clamp((y + 0.5) * height / window.height - 0.5, 0.0, height - 1.0);
        double sum = 0;
        for (int j = static_cast<int>(v); j < std::min(v + 1, 1.0 * height); ++j) {
          for (int i = static_cast<int>(u); i < std::min(u + 1, 1.0 * width); ++i) {
            sum +=
                (1 - std::abs(u - i)) * (1 - std::abs(v - j)) * rgb[(j * width + i) * 3 + channel];
          }
        }
        const bool inside = x >= 0 && x < window.width && y >= 0 && y < window.height;
        levels.push_back(inside ? sum : preparation.padding);
      }
    }
  }
  return levels;
}

TEST(Geometry, EachResizeModeIsBilinearWithinItsWindow) {
  struct Case {
    int width;
    int height;
    Resize resize;
    Window window;  ///< In an input of 64x48.
  };
  for (const Case& each : std::vector<Case>{{192, 108, Resize::letterbox, {0, 6, 64, 36}},
                                            {101, 52, Resize::letterbox, {0, 7, 64, 33}},
                                            {128, 65, Resize::letterbox, {0, 8, 64, 32}},
                                            {7, 11, Resize::letterbox, {16, 0, 31, 48}},
                                            {1, 1, Resize::letterbox, {8, 0, 48, 48}},
                                            {999, 1, Resize::letterbox, {0, 23, 64, 1}},
                                            {64, 48, Resize::letterbox, {0, 0, 64, 48}},
                                            {101, 52, Resize::letterbox_corner, {0, 0, 64, 32}},
                                            {49, 7, Resize::letterbox_corner, {0, 0, 64, 9}},
                                            {90, 31, Resize::stretch, {0, 0, 64, 48}},
                                            {120, 60, Resize::crop, {-16, 0, 96, 48}},
                                            {32, 50, Resize::crop, {0, -26, 64, 100}}}) {
    SCOPED_TRACE(testing::Message() << each.width << "x" << each.height);
    const Preparation preparation{
        .width = 64, .height = 48, .resize = each.resize, .scale = 1, .padding = 99};
    const Frame frame = noise_frame({.width = each.width, .height = each.height}, 2);
    const Bytes& rgb = (*static_cast<const Planes*>(frame.owner().get()))[0];
    EXPECT_LT(largest_difference(prepared(frame, preparation),
                                 resized(rgb, each.width, each.height, each.window, preparation)),
              0.02);

    const Placement placement = place(frame, preparation);
    EXPECT_EQ(placement.offset_x, each.window.left);
    EXPECT_EQ(placement.offset_y, each.window.top);
    EXPECT_NEAR(placement.scale_x * placement.frame_width, each.window.width, 1e-4);
    EXPECT_NEAR(placement.scale_y * placement.frame_height, each.window.height, 1e-4);
  }
}

TEST(Geometry, ColoursAreConvertedAndClampedBeforeTheyAreBlended) {
  const Preparation preparation{.width = 20, .height = 14, .resize = Resize::stretch, .scale = 1};
  for (const PixelFormat format : all_formats()) {
    const Frame frame = noise_frame({.format = format, .width = 33, .height = 19}, 3);
    EXPECT_LT(largest_difference(prepared(frame, preparation),
                                 resized(rgb_bytes(frame), 33, 19, {0, 0, 20, 14}, preparation)),
              0.51)
        << to_string(format);
  }
}

TEST(Geometry, AnOddPictureIsTheCornerOfTheEvenOneThatHoldsIt) {
  for (const PixelFormat format : all_formats()) {
    if (layout_of(format).mosaic) continue;  // Its edge pixels take colours from their neighbours.
    const Frame coded = noise_frame({.format = format, .width = 16, .height = 12}, 4);
    FrameView shown = coded.view();
    shown.width = 13;
    shown.height = 9;
    const Bytes whole = rgb_bytes(coded);
    Bytes corner;
    for (int y = 0; y < 9; ++y) corner.insert(corner.end(), &whole[y * 48], &whole[y * 48 + 39]);
    EXPECT_EQ(rgb_bytes(Frame(shown)), corner) << to_string(format);
  }
}

TEST(Geometry, PitchAndAlignmentChangeNothing) {
  const Preparation preparation{.width = 24, .height = 24};
  for (const PixelFormat format : all_formats()) {
    const FrameView view{.format = format, .width = 31, .height = 17};
    const std::vector<float> packed = prepared(noise_frame(view, 5), preparation);
    for (const Storage storage : {Storage{1, 0}, Storage{3, 5}, Storage{0, 2, true}}) {
      EXPECT_EQ(prepared(noise_frame(view, 5, storage), preparation), packed) << to_string(format);
    }
  }
}

TEST(Geometry, APictureIsFlippedAndThenTurnedClockwise) {
  const Bytes stored{1, 2, 3, 4, 5, 6};
  const auto shown = [&](int rotation, bool mirrored) {
    const Bytes rgb = rgb_bytes(Frame({.format = PixelFormat::gray8,
                                       .width = 3,
                                       .height = 2,
                                       .planes = {Plane{stored.data()}},
                                       .rotation = rotation,
                                       .mirrored = mirrored}));
    return Bytes{rgb[0], rgb[3], rgb[6], rgb[9], rgb[12], rgb[15]};
  };
  EXPECT_EQ(shown(90, false), (Bytes{4, 1, 5, 2, 6, 3}));
  EXPECT_EQ(shown(180, false), (Bytes{6, 5, 4, 3, 2, 1}));
  EXPECT_EQ(shown(270, false), (Bytes{3, 6, 2, 5, 1, 4}));
  EXPECT_EQ(shown(0, true), (Bytes{3, 2, 1, 6, 5, 4}));
  EXPECT_EQ(shown(90, true), (Bytes{6, 3, 5, 2, 4, 1}));
}

Bytes turned(const Bytes& rgb, int width, int height) {
  Bytes result;
  for (int x = 0; x < width; ++x) {
    for (int y = height - 1; y >= 0; --y) {
      const std::uint8_t* pixel = &rgb[(y * width + x) * 3];
      result.insert(result.end(), pixel, pixel + 3);
    }
  }
  return result;
}

TEST(Geometry, ChromaTurnsWithItsLuma) {
  const Preparation preparation{.width = 10, .height = 12, .resize = Resize::stretch, .scale = 1};
  for (const PixelFormat format : all_formats()) {
    FrameView view{.format = format, .width = 15, .height = 7, .mirrored = true};
    Frame frame = noise_frame(view, 6);
    for (view.rotation = 90; view.rotation < 360; view.rotation += 90) {
      const Bytes expected = turned(rgb_bytes(frame), frame.width(), frame.height());
      frame = noise_frame(view, 6);
      EXPECT_EQ(rgb_bytes(frame), expected) << to_string(format) << " " << view.rotation;
      EXPECT_LT(largest_difference(
                    prepared(frame, preparation),
                    resized(expected, frame.width(), frame.height(), {0, 0, 10, 12}, preparation)),
                0.51);
    }
  }
}

TEST(Target, TakesAnyTypeAndStridesAndNothingElseIsWritten) {
  const Preparation preparation{.width = 5, .height = 4, .scale = 1};
  const Frame frame = noise_frame({.width = 9, .height = 5}, 7);
  const std::vector<float> planar = prepared(frame, preparation);
  for (const DataType type : {DataType::float32, DataType::float16, DataType::uint8}) {
    std::vector<float> expected(3 * 120, 77);
    std::vector<float> memory(expected.size());
    for (int index = 0; index < 360; ++index) store_element(type, memory.data(), index, 77.0F);
    prepare(frame, preparation, {memory.data(), type, 120, 1, 28, 5, 4}, 1);
    for (int pixel = 0; pixel < 20; ++pixel) {
      for (int channel = 0; channel < 4; ++channel) {
        expected[120 + pixel / 5 * 28 + pixel % 5 * 5 + channel] =
            channel < 3 ? planar[channel * 20 + pixel] : 0;
      }
    }
    const Tensor written({.type = type, .shape = {360}, .data = memory.data()});
    EXPECT_LE(largest_difference(elements_of<float>(written), expected),
              type == DataType::uint8 ? 0.5 : 0.0625);
  }
}

TEST(Target, WhatTheCpuCannotReadOrWriteIsRefused) {
  const Frame frame = noise_frame({.width = 2, .height = 2}, 8);
  FrameView on_gpu = frame.view();
  on_gpu.location.gpu = 0;
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "GPU", [&] { to_rgb(Frame(on_gpu)); }));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "empty", [] { place({}, {2, 2}); }));
  EXPECT_TRUE(fails(ErrorCode::unsupported, "int64", [&] {
    prepare(frame, {2, 2}, {.type = DataType::int64}, 0);
  }));
}

}  // namespace
}  // namespace framewell::test
