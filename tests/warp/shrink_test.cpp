#include "warp/shrink.hpp"

#include "support/support.hpp"
#include "warp/frames.hpp"

namespace framewell::test {
namespace {

/// Straight from the definition: a grid that is fine enough for both sizes.
std::vector<double> area_means(const Frame& frame, int width, int height) {
  const Bytes rgb = rgb_bytes(frame);
  std::vector<double> means(width * height * 3);
  for (int y = 0; y < height * frame.height(); ++y) {
    for (int x = 0; x < width * frame.width(); ++x) {
      for (int channel = 0; channel < 3; ++channel) {
        means[(y / frame.height() * width + x / frame.width()) * 3 + channel] +=
            1.0 * rgb[(y / height * frame.width() + x / width) * 3 + channel] / frame.width() /
            frame.height();
      }
    }
  }
  return means;
}

TEST(Shrink, EachPixelIsTheMeanOfItsAreaInEveryFormatAndOrientation) {
  std::mt19937 random(1);
  for (const PixelFormat format : all_formats()) {
    for (int turn = 0; turn < 8; ++turn) {
      SCOPED_TRACE(testing::Message() << to_string(format) << " turn " << turn);
      const FrameView view{.format = format,
                           .width = 23 + turn % 2,
                           .height = 13 + turn / 4,
                           .rotation = turn % 4 * 90,
                           .mirrored = turn >= 4};
      // No colour is clamped, so it is the same whether they are converted or averaged first.
      const Frame frame = make_frame(view, {.skipped = 1, .gap = 3, .bottom_up = turn % 3 == 0},
                                     [&](int, int, int) { return 100 + random() % 56; });
      const int side = std::array{1, 5, 6, 17, 22}[turn % 5];
      const Frame small = shrink_to_rgb(frame, side);
      ASSERT_EQ(std::max(small.width(), small.height()), side);
      EXPECT_LE(
          largest_difference(rgb_bytes(small), area_means(frame, small.width(), small.height())),
          1.01);
    }
  }
}

TEST(Shrink, KeepsTheShapeAndNeverEnlarges) {
  const auto size = [](const FrameView& view, int side) {
    const Frame small = shrink_to_rgb(noise_frame(view, 1), side);
    return std::pair(small.width(), small.height());
  };
  EXPECT_EQ(size({.width = 192, .height = 108}, 48), std::pair(48, 27));
  EXPECT_EQ(size({.width = 192, .height = 108, .rotation = 90}, 48), std::pair(27, 48));
  EXPECT_EQ(size({.format = PixelFormat::nv12, .width = 999, .height = 1}, 48), std::pair(48, 1));
  EXPECT_EQ(size({.width = 20, .height = 10}, 48), std::pair(20, 10));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "longest_side is 0",
                    [&] { size({.width = 2, .height = 2}, 0); }));
}

}  // namespace
}  // namespace framewell::test
