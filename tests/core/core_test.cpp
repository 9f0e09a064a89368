#include <atomic>
#include <cmath>

#include <framewell/frame.hpp>

#include "core/elements.hpp"
#include "core/log.hpp"
#include "core/parallel.hpp"
#include "core/shape.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

using testing::ElementsAre;

TEST(Half, EveryValueSurvivesARoundTripAndTiesGoToEven) {
  for (std::uint16_t bits = 0; bits < 0x7BFF; ++bits) {
    const float value = half_to_float(bits);
    const float tie = (value + half_to_float(bits + 1)) / 2;
    ASSERT_EQ(float_to_half(value), bits);
    ASSERT_EQ(float_to_half(-value), bits | 0x8000);
    ASSERT_EQ(float_to_half(tie), bits + bits % 2);
  }
  EXPECT_EQ(half_to_float(0x7BFF), 65504);
  EXPECT_EQ(half_to_float(1), 0x1p-24F);
  EXPECT_TRUE(std::isinf(half_to_float(float_to_half(65520))));
  EXPECT_TRUE(std::isnan(half_to_float(float_to_half(NAN))));
}

TEST(Tensor, ReadsAnyStrides) {
  const std::vector<float> values{0, 1, 2, 3, 4, 5};
  const Tensor turned({.shape = {3, 2}, .data = &values[2], .strides = {-1, 3}});
  std::vector<float> dense(6);
  copy_dense(turned, dense.data());
  EXPECT_THAT(dense, ElementsAre(2, 5, 1, 4, 0, 3));
  EXPECT_EQ(elements_of<float>(turned), dense);
  EXPECT_THAT(elements_of<float>(slice_rows(turned, 1, 1)), ElementsAre(1, 4));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "dense", [&] { turned.floats(); }));
}

TEST(Tensor, RefusesBadDescriptions) {
  const float value = 0;
  const auto making = [](const TensorView& view) { return [view] { const Tensor tensor(view); }; };
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "no data", making({.shape = {1}})));
  EXPECT_TRUE(
      fails(ErrorCode::invalid_argument, "negative", making({.shape = {-1}, .data = &value})));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "strides",
                    making({.shape = {1}, .data = &value, .strides = {1, 1}})));
  EXPECT_TRUE(
      fails(ErrorCode::limit_exceeded, "2 GiB", making({.shape = {1 << 30}, .data = &value})));
  EXPECT_TRUE(
      fails(ErrorCode::limit_exceeded, "too many", making({.shape = {0, 1LL << 40, 1LL << 40}})));
  EXPECT_TRUE(
      fails(ErrorCode::limit_exceeded, "9 axes", making({.shape = Shape(9, 1), .data = &value})));
}

TEST(Frame, FindsPlanesThatFollowOneAnother) {
  const std::vector<std::byte> bytes(100);
  const auto planes = [&](PixelFormat format, std::int64_t pitch) {
    const Frame frame(
        {.format = format, .width = 5, .height = 3, .planes = {{{bytes.data(), pitch}}}});
    Shape found;
    for (const Plane& plane : frame.view().planes) {
      if (plane.data == nullptr) continue;
      found.insert(found.end(),
                   {static_cast<const std::byte*>(plane.data) - bytes.data(), plane.pitch});
    }
    return found;
  };
  EXPECT_THAT(planes(PixelFormat::i420, 0), ElementsAre(0, 5, 15, 3, 21, 3));
  EXPECT_THAT(planes(PixelFormat::i420, 8), ElementsAre(0, 8, 24, 4, 32, 4));
  EXPECT_THAT(planes(PixelFormat::nv12, 0), ElementsAre(0, 5, 15, 6));
  EXPECT_THAT(planes(PixelFormat::p010, 16), ElementsAre(0, 16, 48, 16));
}

TEST(Frame, RefusesBadDescriptions) {
  const std::uint16_t pixel = 0;
  const auto making = [&](FrameView view, std::int64_t pitch = 0) {
    view.planes[0] = {&pixel, pitch};
    return [view] { const Frame frame(view); };
  };
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "no pixels", making({.width = 0, .height = 1})));
  EXPECT_TRUE(fails(ErrorCode::limit_exceeded, "16384", making({.width = 16385, .height = 1})));
  EXPECT_TRUE(
      fails(ErrorCode::invalid_argument, "pitch of 5", making({.width = 2, .height = 1}, 5)));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "rotation",
                    making({.width = 1, .height = 1, .rotation = 45})));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "multiples of 2",
                    making({.format = PixelFormat::gray16, .width = 1, .height = 1}, 3)));
}

TEST(Log, KeepsToItsLevelAndOutlivesAFailingSink) {
  std::vector<std::string> lines;
  const Log log(
      [&](LogLevel, std::string_view line) {
        lines.emplace_back(line);
        throw std::runtime_error("full");
      },
      LogLevel::warning);
  log.info("hidden");
  log.warning("{} {}", "{shown}", 1);
  log.error("next");
  EXPECT_THAT(lines, ElementsAre("{shown} 1", "next"));
}

TEST(ParallelFor, RunsEachIndexOnceAndRethrows) {
  std::vector<std::atomic<int>> runs(100);
  parallel_for(runs.size(), [&](std::size_t index) { ++runs[index]; });
  for (const auto& count : runs) EXPECT_EQ(count, 1);
  EXPECT_TRUE(fails(ErrorCode::io, "third", [] {
    parallel_for(10, [](std::size_t index) {
      if (index == 3) throw Error(ErrorCode::io, "third");
    });
  }));
}

}  // namespace
}  // namespace framewell::test
