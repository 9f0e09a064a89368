#include "health/event_log.hpp"
#include "health/rig.hpp"

namespace framewell::test {
namespace {

void stream_for(Rig& rig, health::CameraRecord& camera, Clock::duration time) {
  for (auto left = time; left > 0s; left -= 250ms) {
    camera.receive(1);
    rig.pass(250ms);
  }
}

std::shared_ptr<health::CameraRecord> live_camera(Rig& rig, const std::string& name,
                                                  double rate = 30) {
  auto camera = rig.watch.camera(name);
  camera->describe(0, true, rate);
  camera->set_state(CameraState::streaming);
  return camera;
}

TEST(SlowRequest, ComesWithItsSplitAndClearsAfterAQuietTime) {
  Rig rig({.slow_request = 50ms});
  const auto model = rig.watch.model("yolo");
  model->finish(answer_in(45, 4));
  rig.pass(1s);
  EXPECT_THAT(rig.news(), IsEmpty());

  for (const double queue_ms : {60, 90, 70}) model->finish(answer_in(queue_ms, 4.5));
  rig.pass(10s);
  ASSERT_THAT(rig.news(), ElementsAre("slow_request yolo"));
  EXPECT_EQ(rig.events[0].message,
            "a request to yolo took 95.5 ms: 90.0 in the queue and 5.0 computing, in a batch of 4");
  EXPECT_EQ(rig.evidence("queue_ms"), 90);
  EXPECT_EQ(rig.evidence("gpu_ms"), 5);
  EXPECT_EQ(rig.evidence("total_ms"), 95.5);
  EXPECT_EQ(rig.evidence("slow_requests"), 3);
  rig.pass(250ms);
  EXPECT_THAT(rig.news(), ElementsAre("slow_request yolo cleared"));
}

TEST(SlowRequest, WithoutALimitIsFarOutsideTheModelsOwnTimes) {
  Rig rig;
  const auto model = rig.watch.model("slow by nature");
  for (int i = 0; i < 200; ++i) {
    model->finish(answer_in(i % 10 * 100, 99));
    rig.pass(100ms);
  }
  EXPECT_THAT(rig.news(), IsEmpty());
  model->finish(answer_in(4000, 99));
  rig.pass(1s);
  ASSERT_THAT(rig.news(), ElementsAre("slow_request slow by nature"));
  EXPECT_EQ(rig.evidence("limit_ms"), 4000);
}

TEST(Stall, IsRaisedOnTimeAndClearsWhenTheBatchEnds) {
  Rig rig;
  rig.status = GpuStatus{.use = {.cores = 100}};
  const auto model = rig.watch.model("yolo");
  const auto flight = model->begin({.size = 3, .gpu = 0});
  auto second = model->begin({.size = 1, .gpu = 0});
  rig.pass(9750ms);
  EXPECT_THAT(rig.news(), IsEmpty());
  rig.pass(5s);
  ASSERT_THAT(rig.news(), ElementsAre("stall yolo"));
  EXPECT_EQ(rig.evidence("running_ms"), 10'000);
  EXPECT_EQ(rig.evidence("cores_percent"), 100);
  EXPECT_EQ(rig.snapshot().alarms.at(0).evidence.at("running_ms"), 14'750);
  flight->done(14'750);
  second.reset();
  rig.pass(250ms);
  EXPECT_THAT(rig.news(), ElementsAre("stall yolo cleared"));
  EXPECT_THAT(rig.snapshot().alarms, IsEmpty());
}

TEST(Stall, AllowsForAModelThatAlwaysTakesLong) {
  Rig rig;
  const auto flight = rig.watch.model("large")->begin({.size = 32, .warm_up_ms = 8000});
  rig.pass(79s);
  EXPECT_THAT(rig.news(), IsEmpty());
  rig.pass(1s);
  EXPECT_THAT(rig.news(), ElementsAre("stall large"));
}

TEST(CameraGap, IsRaisedOnTimeAndClearsWithTheNextFrame) {
  Rig rig;
  const auto camera = live_camera(rig, "door");
  stream_for(rig, *camera, 30s);
  rig.pass(1500ms);
  EXPECT_THAT(rig.news(), IsEmpty());
  rig.pass(1min);
  ASSERT_THAT(rig.news(), ElementsAre("camera_gap door"));
  EXPECT_EQ(rig.evidence("gap_ms"), 2000);
  stream_for(rig, *camera, 250ms);
  ASSERT_THAT(rig.news(), ElementsAre("camera_gap door cleared"));
  EXPECT_EQ(rig.evidence("gap_ms"), 61'750);
}

TEST(CameraGap, SparesFilesSlowCamerasAndFirstConnections) {
  Rig rig;
  const auto file = rig.watch.camera("file");
  file->set_state(CameraState::streaming);
  const auto slow = live_camera(rig, "slow", 0.1);
  const auto ended = live_camera(rig, "ended");
  ended->set_state(CameraState::ended);
  const auto late = rig.watch.camera("late");
  late->describe(0, true, 30);
  rig.pass(40s);
  late->set_state(CameraState::streaming);
  rig.pass(1s);
  EXPECT_THAT(rig.news(), IsEmpty());
}

TEST(CameraGap, OneThatHasJustStartedHasHalfAMinuteUnlessItFails) {
  Rig rig;
  const auto quiet = live_camera(rig, "quiet");
  const auto failed = live_camera(rig, "failed");
  quiet->receive(1);
  failed->fail(Error(ErrorCode::io, "cut off"));
  rig.pass(29s);
  EXPECT_THAT(rig.news(), ElementsAre("camera_gap failed"));
  rig.pass(1s);
  EXPECT_THAT(rig.news(), ElementsAre("camera_gap quiet"));
}

TEST(CameraGap, AnAbsentCameraSaysWhyUntilItIsRemoved) {
  Rig rig;
  auto camera = rig.watch.camera("yard");
  camera->fail(Error(ErrorCode::unreadable_source, "connection refused"));
  camera->set_state(CameraState::reconnecting);
  rig.pass(2s);
  ASSERT_THAT(rig.news(), ElementsAre("camera_gap yard"));
  EXPECT_EQ(rig.events[0].message, "camera yard has sent no frame for 2.0 s: connection refused");
  camera.reset();
  rig.pass(250ms);
  EXPECT_THAT(rig.news(), ElementsAre("camera_gap yard cleared"));
}

TEST(DeviceLost, IsRaisedOnceAndTheRuntimeIsNotReady) {
  Rig rig;
  rig.devices = {{.gpu = 0, .name = "A"}, {.gpu = 1, .name = "B"}, {.gpu = 1, .name = "B"}};
  EXPECT_TRUE(rig.snapshot().ready);
  rig.devices[2].lost = "an illegal address";
  EXPECT_FALSE(rig.snapshot().ready);
  rig.pass(1min);
  ASSERT_THAT(rig.news(), ElementsAre("device_lost B"));
  EXPECT_EQ(rig.events[0].gpu, 1);
  EXPECT_EQ(rig.events[0].message, "GPU 1 is lost: an illegal address");
}

TEST(Events, TheLongestTimeTurnsOneOff) {
  constexpr auto never = std::chrono::milliseconds::max();
  Rig rig({.slow_request = never, .stall = never, .camera_gap = never, .growth_time = never});
  const auto model = rig.watch.model("yolo");
  const auto flight = model->begin({.size = 1});
  const auto camera = live_camera(rig, "door");
  model->finish(answer_in(1e8, 1));
  rig.pass(1min);
  EXPECT_THAT(rig.news(), IsEmpty());
}

TEST(Events, ABadHourIsNoFloodAndNoFaultIsHidden) {
  Rig rig;
  const auto camera = live_camera(rig, "door");
  stream_for(rig, *camera, 30s);
  for (int turn = 0; turn < 200; ++turn) {
    stream_for(rig, *camera, 15s);
    rig.pass(3s);
    ASSERT_EQ(rig.snapshot().alarms.size(), 1U);
  }
  EXPECT_EQ(rig.news().size(), 5U);
  stream_for(rig, *camera, 40s);
  EXPECT_THAT(rig.news(), ElementsAre("camera_gap door cleared"));
}

TEST(Events, HundredsOverAMinuteTakeAFewLinesOfTheLog) {
  std::vector<std::string> lines;
  health::EventLog log(
      Log([&](LogLevel, std::string_view line) { lines.emplace_back(line); }, LogLevel::warning),
      false);
  Clock::time_point now;
  for (int look = 0; look < 240; ++look, now += 250ms) {
    log.write(now, {{.kind = EventKind::camera_gap},
                    {.kind = EventKind::camera_gap, .cleared = true},
                    {.kind = EventKind::slow_request}});
  }
  EXPECT_EQ(lines.size(), 10U);
  lines.clear();
  log.write(now, {{.kind = EventKind::camera_gap, .message = "another"}});
  EXPECT_THAT(lines,
              ElementsAre("235 more camera_gap events were raised in the last minute",
                          "235 more camera_gap events were cleared in the last minute", "another"));
}

TEST(Events, OfCamerasThatWentAreForgotten) {
  health::Alarms alarms;
  Clock::time_point now;
  for (int minute = 0; minute < 1000; ++minute, now += 1min) {
    alarms.update(now, {}, {{.kind = EventKind::camera_gap, .subject = std::to_string(minute)}});
  }
  EXPECT_EQ(alarms.remembered(), 30U);
  EXPECT_EQ(alarms.latest().size(), health::Alarms::most_events);
  EXPECT_EQ(alarms.latest().back().subject, "998");
}

}  // namespace
}  // namespace framewell::test
