// What the binary cannot be made to show from outside. The rest is in this folder's Python tests.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include <framewell/limits.hpp>

#include "cli/bench/random_data.hpp"
#include "cli/draw/annotate.hpp"
#include "cli/draw/font.hpp"
#include "cli/run/histogram.hpp"
#include "cli/run/scoreboard.hpp"
#include "cli/run/window.hpp"

namespace framewell::cli {
namespace {

TEST(Histogram, PercentilesAreWithinOnePercentInBoundedMemory) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> draw(3, 2);
  std::vector<double> times(200'000);
  Histogram histogram;
  for (double& time : times) histogram.add(time = draw(random));
  std::sort(times.begin(), times.end());
  for (const int percent : {1, 50, 90, 99}) {
    const double exact = times[times.size() * percent / 100 - 1];
    EXPECT_NEAR(histogram.percentile(percent / 100.0), exact, exact * 0.0101);
  }
  EXPECT_EQ(histogram.percentile(1), times.back());
  EXPECT_LT(histogram.bins(), 3100U);
}

TEST(Window, OneSourceFillsBatchesAndManyShareTheRoom) {
  constexpr std::int64_t full_hd = 1920 * 1080;
  EXPECT_EQ(window_size(32, 1, full_hd), 96);
  EXPECT_EQ(window_size(32, 4, full_hd), 24);
  EXPECT_EQ(window_size(32, limits::sources, full_hd), 2);
  EXPECT_EQ(window_size(32, 1, limits::frame_side * limits::frame_side), 2);
}

TEST(Scoreboard, ALostGpuEndsTheRunWithStatusThree) {
  for (const auto report : {&Scoreboard::reading_failed, &Scoreboard::inference_failed}) {
    Console console({});
    Scoreboard board({"a", "b"}, console);
    (board.*report)(0, Error(ErrorCode::device_lost, "lost"));
    board.abandon(Error(ErrorCode::internal, "a consequence"));
    EXPECT_TRUE(board.abandoned());
    EXPECT_EQ(static_cast<int>(exit_status(board.cause().value().code())), 3);
  }
}

TEST(Scoreboard, AFailureThatRepeatsIsCountedButSaidOnce) {
  Console console({});
  Scoreboard board({"a"}, console);
  testing::internal::CaptureStderr();
  for (int i = 0; i < 3; ++i) board.inference_failed(0, Error(ErrorCode::out_of_memory, "full"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "framewell: error: a: full\n");
  EXPECT_FALSE(board.abandoned());
  EXPECT_EQ(board.tally().sources[0].errors, 3);
  EXPECT_EQ(board.tally().status(), ExitStatus::failed);
}

TEST(Drawing, EveryCharacterLooksDifferent) {
  std::set<std::string> shapes;
  for (char character = ' '; character <= '~'; ++character) {
    std::string shape;
    for (int i = 0; i < font::width * font::height; ++i) {
      shape += font::dot(character, i % font::width, i / font::width) ? '#' : '.';
    }
    EXPECT_TRUE(shapes.insert(shape).second) << character;
  }
}

TEST(Drawing, WildBoxesAreClippedToATinyPicture) {
  const std::array<std::uint8_t, 3> pixel{1, 2, 3};
  const Frame frame({.width = 1, .height = 1, .planes = {{{pixel.data()}}}});
  const Result result{
      .detections = {{-1, NAN, {NAN, -1e30F, INFINITY, 1e30F}}, {7, 1, {5, 5, 0, 0}}},
      .classes = {{0, 1}, {1, 0}}};
  const Frame drawn = annotated(frame, result, {"\xff"});
  EXPECT_EQ(drawn.width(), 1);
  EXPECT_NE(*static_cast<const std::uint8_t*>(drawn.view().planes[0].data), pixel[0]);
}

TEST(RandomData, NoElementIsZero) {
  std::mt19937 random(1);
  for (int index = 0; index <= static_cast<int>(DataType::boolean); ++index) {
    const auto type = static_cast<DataType>(index);
    const Tensor tensor = random_tensor(type, {5000}, random);
    for (auto left = tensor.bytes(); !left.empty(); left = left.subspan(size_of(type))) {
      ASSERT_LT(std::count(left.begin(), left.begin() + size_of(type), std::byte{0}),
                size_of(type));
    }
  }
}

}  // namespace
}  // namespace framewell::cli
