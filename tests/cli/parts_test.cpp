// What the binary cannot be made to show from outside. The rest is in this folder's Python tests.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "cli/bench/random_data.hpp"
#include "cli/draw/annotate.hpp"
#include "cli/draw/caption.hpp"
#include "cli/draw/font.hpp"
#include "cli/run/health_line.hpp"
#include "cli/run/scoreboard.hpp"
#include "text/json.hpp"

namespace framewell::cli {
namespace {

Plan plan_of(const std::string& location) { return {.sources = {{{.location = location}, "a"}}}; }

TEST(Scoreboard, ALostGpuEndsTheRunWithStatusThree) {
  for (const auto report : {&Scoreboard::reading_failed, &Scoreboard::inference_failed}) {
    Console console({});
    const Plan plan = plan_of("a.mp4");
    Scoreboard board(plan, console);
    (board.*report)(0, Error(ErrorCode::device_lost, "lost"));
    board.abandon(Error(ErrorCode::internal, "a consequence"));
    EXPECT_TRUE(board.abandoned());
    EXPECT_EQ(static_cast<int>(exit_status(board.cause().value().code())), 3);
  }
}

TEST(Scoreboard, AFailureThatRepeatsIsCountedButSaidOnce) {
  Console console({});
  const Plan plan = plan_of("a.mp4");
  Scoreboard board(plan, console);
  testing::internal::CaptureStderr();
  for (int i = 0; i < 3; ++i) board.inference_failed(0, Error(ErrorCode::out_of_memory, "full"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "framewell: error: a: full\n");
  EXPECT_FALSE(board.abandoned());
  EXPECT_EQ(board.tally().sources[0].errors, 3);
  EXPECT_EQ(board.tally().status(), ExitStatus::failed);
}

TEST(Scoreboard, AnOutageIsSaidOnceAndFailsTheRunOnlyWhileItLasts) {
  Console console({});
  const Plan plan = plan_of("rtsp://camera/1");
  Scoreboard board(plan, console);
  board.source_opened(0, {.live = true});
  board.count_frame(0, {});
  testing::internal::CaptureStderr();
  for (int outage = 0; outage < 2; ++outage) {
    board.reading_failed(0, Error(ErrorCode::io, "a: refused; trying again in 1 s"));
    board.reading_failed(0, Error(ErrorCode::io, "a: refused; trying again in 2 s"));
    EXPECT_EQ(board.tally().status(), ExitStatus::failed);
    board.count_frame(0, {});
    EXPECT_EQ(board.tally().status(), ExitStatus::done);
  }
  const std::string said = "framewell: error: a: refused; trying again in 1 s\n";
  EXPECT_EQ(testing::internal::GetCapturedStderr(), said + said);
}

TEST(HealthLine, TellsOfItsIntervalAlone) {
  Traffic traffic{.answered = 1000, .drops = {{DropReason::rate_cap, 7}}, .batches = {{1, 1000}}};
  const auto add = [&traffic](int count, double ms) {
    for (Histogram* times :
         {&traffic.latency.queue, &traffic.latency.gpu, &traffic.latency.total}) {
      for (int i = 0; i < count; ++i) times->add(ms);
    }
  };
  add(1000, 500);
  const Health before{.models = {{"yolo", traffic}},
                      .cameras = {{.name = "a", .traffic = traffic}}};
  add(40, 2);
  traffic.answered += 40;
  traffic.batches[4] = 10;
  const Traffic model = traffic;
  traffic.drops[DropReason::superseded] = 3;
  const Health now{.models = {{"yolo", model}},
                   .cameras = {{.name = "a", .state = CameraState::streaming, .traffic = traffic},
                               {.name = "b", .state = CameraState::reconnecting},
                               {.name = "c", .state = CameraState::ended}},
                   .alarms = {{.kind = EventKind::camera_gap, .subject = "b"}}};
  EXPECT_EQ(health_line(before, now, 2),
            "health: 20.0 frames/s, p50 2.0 ms, p99 2.0 ms, dropped 3 superseded; yolo 20.0/s in "
            "batches of 4.0, p99 queue 2.0 ms, run 2.0 ms; 1 of 3 sources up, 1 ended, down: b; "
            "alarms: camera_gap of b");
}

TEST(Json, ARoundedNumberIsSpelledAsItsShortestForm) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> draw(-1, 1);
  for (int i = 0; i < 20'000; ++i) {
    const int decimals = i % 5;
    const double number = draw(random) * std::pow(10.0, i % 11 - 4);
    const double steps = std::pow(10.0, decimals);
    ASSERT_EQ(Json::rounded(number, decimals).text(),
              Json(std::round(number * steps) / steps + 0.0).text());
  }
  EXPECT_EQ(Json::rounded(NAN, 1).text(), "null");
  EXPECT_EQ(Json::rounded(1e30, 1).text(), "1e+30");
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
      .classes = {{0, 1}, {1, 0}},
      .model = std::make_shared<ModelInfo>(ModelInfo{.labels = {"\xff"}})};
  const Frame drawn = annotated(frame, {{.result = result}});
  EXPECT_EQ(drawn.width(), 1);
  EXPECT_NE(*static_cast<const std::uint8_t*>(drawn.view().planes[0].data), pixel[0]);
}

TEST(Drawing, ACaptionHasTheTrackAndTheBestOfEachLaterStage) {
  const auto model = std::make_shared<ModelInfo>(ModelInfo{.labels = {"car", "red"}});
  const StageResult stage{
      .result = {.detections = {{0, 0.5F, {}}}, .model = model},
      .tracks = {12},
      .parts = {{{.result = {.classes = {{1, 0.75F}, {0, 0.25F}}, .model = model}},
                 {.result = {.text = {"MÜ 42"}}}}}};
  EXPECT_EQ(finding_caption(stage, 0), "car 0.50 id 12 | red 0.75 | M? 42");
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
