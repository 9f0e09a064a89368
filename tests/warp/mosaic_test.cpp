#include "support/support.hpp"
#include "warp/correction.hpp"
#include "warp/frames.hpp"

namespace framewell::test {
namespace {

std::vector<FrameView> mosaics(int width, int height) {
  std::vector<FrameView> views;
  for (const PixelFormat format : all_formats()) {
    if (!layout_of(format).mosaic) continue;
    views.push_back({.format = format, .width = width, .height = height});
    if (layout_of(format).sample_bytes == 2) views.emplace_back(FrameView(views.back())).bits = 12;
  }
  return views;
}

/// The channel that a pixel records, as the format's name spells it.
int channel_at(PixelFormat format, int x, int y) {
  const char letter = to_string(format).substr(std::strlen("bayer_"))[y % 2 * 2 + x % 2];
  return static_cast<int>(std::string_view("rgb").find(letter));
}

/// The textbook's form: each colour's samples alone, convolved with a tent, or for green a cross,
/// over the picture and its mirror images. `levels` are from 0 to 1.
Frame convolved(FrameView view, const std::vector<double>& levels) {
  const auto mirror = [](int index, int size) {
    return size == 1 ? 0 : size - 1 - std::abs(size - 1 - std::abs(index));
  };
  const PixelFormat format = std::exchange(view.format, PixelFormat::rgb_float32);
  const auto mean = [&](int channel, int x, int y) {
    double sum = 0;
    double total = 0;
    for (int tap = 0; tap < 9; ++tap) {
      const int column = mirror(x + tap % 3 - 1, view.width);
      const int row = mirror(y + tap / 3 - 1, view.height);
      if (channel_at(format, column, row) != channel) continue;
      const double weight = channel == 1 ? std::array{0, 1, 0, 1, 4, 1, 0, 1, 0}[tap]
                                         : std::array{1, 2, 1, 2, 4, 2, 1, 2, 1}[tap];
      sum += weight * levels[row * view.width + column];
      total += weight;
    }
    return total > 0 ? std::optional(sum / total) : std::nullopt;
  };
  view.bits = 0;
  return make_frame(view, {}, [&](int, int sample, int y) {
    const double green = mean(1, sample / 3, y).value_or(levels[0]);
    return 255 * mean(sample % 3, sample / 3, y).value_or(green);
  });
}

/// A mosaic of noise, and the same picture by the reference.
std::pair<Frame, Frame> noise_and_reference(const FrameView& view) {
  std::mt19937 random(view.width * 100 + view.height);
  std::vector<double> levels;
  const Frame frame = make_frame(view, {.skipped = 1, .gap = 3}, [&](int, int, int) {
    // Each depth holds these exactly.
    const int level = static_cast<int>(random() % 16) * 17;
    levels.push_back(level / 255.0);
    return level;
  });
  return {frame, convolved(view, levels)};
}

std::vector<float> prepared_in(const Region& region, const Frame& frame) {
  const Preparation preparation{.width = 24, .height = 20};
  std::vector<float> values(3 * 24 * 20);
  prepare(frame, preparation, planar_target(values.data(), DataType::float32, preparation), 0,
          region);
  return values;
}

TEST(Mosaic, EqualsAConvolutionAtEverySmallSizeAndOrientation) {
  for (int size = 0; size < 25; ++size) {
    for (FrameView view : mosaics(1 + size % 5, 1 + size / 5)) {
      for (int orientation = 0; orientation < 8; ++orientation) {
        view.rotation = orientation % 4 * 90;
        view.mirrored = orientation >= 4;
        const auto [frame, reference] = noise_and_reference(view);
        const Preparation same{.width = frame.width(), .height = frame.height()};
        ASSERT_LT(largest_difference(prepared(frame, same), prepared(reference, same)), 1e-6)
            << to_string(view.format) << " " << view.width << "x" << view.height << ", orientation "
            << orientation;
        ASSERT_LE(largest_difference(rgb_bytes(frame), rgb_bytes(reference)), 1);
      }
    }
  }
}

TEST(Mosaic, IsDemosaicedBeforeItIsResizedOrWarped) {
  for (FrameView view : mosaics(37, 22)) {
    view.rotation = 270;
    const auto [frame, reference] = noise_and_reference(view);
    const Quad quad{{Point{-2, 3}, {20, -1}, {25, 33}, {4, 39}}};
    const Correction lens{.lens = Lens{30, 30, 11, 18, {-0.3}}, .width = 22, .height = 37};
    for (const Region& region : {Region(), Region(quad), corrected_region(frame, lens)}) {
      EXPECT_LT(largest_difference(prepared_in(region, frame), prepared_in(region, reference)),
                1e-6)
          << to_string(view.format);
    }
  }
}

TEST(Mosaic, ASolidColourIsConstantToTheEdges) {
  const std::array<std::uint8_t, 3> color{204, 85, 34};
  for (const auto& [width, height] : {std::pair{2, 2}, {3, 2}, {8, 6}, {7, 9}}) {
    for (const FrameView& view : mosaics(width, height)) {
      const Frame frame = make_frame(
          view, {}, [&](int, int x, int y) { return color[channel_at(view.format, x, y)]; });
      Bytes solid(width * height * 3);
      for (std::size_t index = 0; index < solid.size(); ++index) solid[index] = color[index % 3];
      EXPECT_EQ(rgb_bytes(frame), solid) << to_string(view.format);

      std::vector<float> planes;
      for (const std::uint8_t level : color) planes.insert(planes.end(), 11 * 5, level);
      const Preparation preparation{
          .width = 11, .height = 5, .resize = Resize::stretch, .scale = 1};
      EXPECT_LT(largest_difference(prepared(frame, preparation), planes), 1e-4);
    }
  }
}

}  // namespace
}  // namespace framewell::test
