#include "health/rig.hpp"

namespace framewell::test {
namespace {

using testing::Pair;

TEST(Records, QueueGpuAndTotalAreSeparateOverAllRequests) {
  Rig rig;
  const auto model = rig.watch.model("yolo");
  for (int i = 0; i < 99; ++i) model->finish(answer_in(2, 4.5));
  model->finish(answer_in(500, 4.5));
  const Latency latency = rig.snapshot().models.at(0).traffic.latency;
  EXPECT_EQ(latency.total.count(), 100);
  EXPECT_NEAR(latency.queue.percentile(0.99), 2, 0.02);
  EXPECT_EQ(latency.queue.percentile(1), 500);
  EXPECT_EQ(latency.gpu.sum(), 500);
  EXPECT_NEAR(latency.total.percentile(0.5), 7.5, 0.075);
}

TEST(Records, AModelCountsEachOutcomeOnce) {
  Rig rig;
  const auto model = rig.watch.model("yolo");
  for (const ErrorCode code : {ErrorCode::queue_full, ErrorCode::internal, ErrorCode::queue_full,
                               ErrorCode::deadline_exceeded}) {
    model->finish({.error = Error(code, std::string(to_string(code)))});
  }
  model->begin({.size = 3, .padded_size = 4})->done(1);
  model->begin({.size = 2, .padded_size = 2});  // It fails.
  const Traffic traffic = rig.snapshot().models.at(0).traffic;
  EXPECT_EQ(traffic.answered, 0);
  EXPECT_THAT(traffic.drops,
              ElementsAre(Pair(DropReason::deadline, 1), Pair(DropReason::queue_full, 2)));
  EXPECT_THAT(traffic.errors, ElementsAre(Pair(ErrorCode::internal, 1)));
  EXPECT_EQ(traffic.last_error, "internal");
  EXPECT_THAT(traffic.batches, ElementsAre(Pair(3, 1)));
  rig.pass(1min);
  EXPECT_THAT(rig.news(), IsEmpty()) << "a failed batch is not still running";
}

TEST(Records, ACameraCountsFramesAndReconnections) {
  Rig rig;
  const auto camera = rig.watch.camera("door");
  camera->describe(1, true, 30);
  for (const auto state : {CameraState::streaming, CameraState::reconnecting,
                           CameraState::reconnecting, CameraState::streaming}) {
    camera->set_state(state);
  }
  camera->receive(5);
  camera->drop(DropReason::superseded, 3);
  camera->drop(DropReason::undecoded, 0);
  camera->answer(answer_in(1, 1).timing);
  camera->fail(Error(ErrorCode::io, "cut off"));
  const CameraHealth health = rig.snapshot().cameras.at(0);
  EXPECT_EQ(health.gpu, 1);
  EXPECT_EQ(health.received, 5);
  EXPECT_EQ(health.reconnections, 1);
  EXPECT_EQ(health.traffic.answered, 1);
  EXPECT_THAT(health.traffic.drops, ElementsAre(Pair(DropReason::superseded, 3)));
  EXPECT_THAT(health.traffic.errors, ElementsAre(Pair(ErrorCode::io, 1)));
  EXPECT_THAT(health.traffic.batches, ElementsAre(Pair(4, 1)));
}

TEST(Records, AreSharedByNameGoWithTheirHoldersAndOutliveTheWatch) {
  std::shared_ptr<health::ModelRecord> model;
  {
    health::Watch watch({}, Clock::now, nullptr);
    model = watch.model("yolo");
    EXPECT_EQ(watch.model("yolo"), model);
    watch.model("gone");
    watch.camera("gone");
    EXPECT_EQ(watch.snapshot({}).models.size(), 1U);
    EXPECT_THAT(watch.snapshot({}).cameras, IsEmpty());
  }
  const auto flight = model->begin({.size = 1});
  model.reset();
  flight->done(1);
}

TEST(Records, WrongOptionsAreNamed) {
  const auto refused = [](const HealthOptions& options, const char* text) {
    return fails(ErrorCode::invalid_argument, text, [&] { const Rig rig(options); });
  };
  EXPECT_TRUE(refused({.slow_request = 0ms}, "health.slow_request is 0 ms"));
  EXPECT_TRUE(refused({.slowdown_ratio = 1}, "slowdown_ratio is 1, and must be above 1"));
  EXPECT_TRUE(refused({.slowdown_time = -1s}, "slowdown_time"));
  EXPECT_TRUE(refused({.stall = 0ms}, "stall"));
  EXPECT_TRUE(refused({.camera_gap = 0ms}, "camera_gap"));
  EXPECT_TRUE(refused({.growth_time = 0ms}, "growth_time"));
}

}  // namespace
}  // namespace framewell::test
