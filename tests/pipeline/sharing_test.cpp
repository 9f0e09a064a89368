#include <gtest/gtest.h>

#include <array>
#include <random>

#include "pipeline/simulation.hpp"

namespace framewell::test {
namespace {

class Sharing : public testing::Test, protected Simulation {
 protected:
  static constexpr double seconds = 10;

  void add_cameras(int count, double fps, const std::vector<int>& models = {0}) {
    for (int i = 0; i < count; ++i) add_source(fps, 1, 1.0 * i / count, models);
  }

  void measure() {
    run(1);
    restart_counts();
    run(seconds);
  }

  void expect_rate(int first, int count, double fps, double tolerance = 0.02) {
    for (int i = first; i < first + count; ++i) {
      EXPECT_NEAR(sources[i].answered / seconds, fps, fps * tolerance) << "source " << i;
    }
  }

  double oldest() const {
    double age = 0;
    for (const Source& source : sources) age = std::max(age, source.live ? source.oldest : 0);
    return age;
  }

  void TearDown() override {
    for (const Source& source : sources) {
      EXPECT_TRUE(source.in_order || !source.live);
      EXPECT_EQ(source.received, source.answered + source.superseded + source.in_flight +
                                     std::ssize(source.waiting));
    }
  }
};

TEST_F(Sharing, AtTwiceTheLoadSlowCamerasKeepTheirRateAndTheRestShareEqually) {
  add_model(8, 0, 5);
  add_cameras(8, 5);
  add_cameras(12, 30);
  measure();
  expect_rate(0, 8, 5);
  for (int i = 0; i < 8; ++i) EXPECT_EQ(sources[i].superseded, 0);
  expect_rate(8, 12, (200 - 8 * 5) / 12.0);
  EXPECT_LT(oldest(), 100);
}

class SlowCameras : public Sharing, public testing::WithParamInterface<int> {};

TEST_P(SlowCameras, AtTwiceTheLoadAreAnsweredInTimeAndShareEqually) {
  const int fps = GetParam();
  const int count = 1000 / fps;
  add_model(8, 0, 2);
  std::minstd_rand random(1);
  for (int i = 0; i < count; ++i) add_source(fps, 1, std::uniform_real_distribution()(random));
  run(10);
  restart_counts();
  run(60);
  int late = 0;
  for (const Source& source : sources) {
    EXPECT_NEAR(source.answered, 30 * fps, 0.025 * 30 * fps + 1);
    late += source.late;
  }
  EXPECT_LT(late, 60 * 500 / 100) << "the 99th percentile is past 100 ms";
}

INSTANTIATE_TEST_SUITE_P(Each, SlowCameras, testing::Values(2, 5, 10, 15));

TEST_F(Sharing, SlowCamerasInPhaseGetTheirShareBesideOthers) {
  add_model(8, 0, 2);
  for (int i = 0; i < 100; ++i) add_source(5);
  add_cameras(100, 5);
  run(10);
  restart_counts();
  run(seconds * 4);
  for (const Source& source : sources) EXPECT_NEAR(source.answered, 100, 3);
}

TEST_F(Sharing, WeightsDivideWhatIsLeft) {
  add_model(8, 0, 10);
  for (const double weight : {1.0, 1.0, 2.0, 2.0, 0.5, 0.5, 100.0}) add_source(30, weight);
  measure();
  expect_rate(0, 2, 10);
  expect_rate(2, 2, 20);
  expect_rate(4, 2, 5);
  expect_rate(6, 1, 30);
}

TEST_F(Sharing, HundredsOfCamerasInPhaseLoseNothing) {
  add_model(32, 0.3, 0.032);
  for (int i = 0; i < 290; ++i) add_source(30);
  run(2);
  for (const Source& source : sources) ASSERT_EQ(source.superseded, 0);
  EXPECT_LT(oldest(), 15);
}

TEST_F(Sharing, BurstsLargerThanTheRoomLoseNothing) {
  add_model(4, 0.5, 0.5);
  for (int i = 0; i < 4; ++i) add_source(30).burst = 15;
  run(seconds);
  for (const Source& source : sources) EXPECT_EQ(source.superseded, 0);
}

TEST_F(Sharing, AFewFastCamerasInLockstepGetEqualShares) {
  add_model(32, 0.3, 0.032);
  for (int i = 0; i < 12; ++i) add_source(4000);
  run(0.2);
  restart_counts();
  run(0.5);
  for (const Source& source : sources) EXPECT_NEAR(source.answered, 0.5 * 24'169 / 12, 10);
  EXPECT_LT(oldest(), 30);
}

TEST_F(Sharing, FilesTakeWhatCamerasLeave) {
  add_model(8, 0, 4);
  add_cameras(5, 30);
  add_source(0);
  add_source(0);
  measure();
  expect_rate(0, 5, 30);
  expect_rate(5, 2, 50);
  EXPECT_LT(oldest(), 70);
}

TEST_F(Sharing, OneFileFillsTheBatchesOfASlowModel) {
  const Model& model = add_model(16, 5, 20);
  add_source(0);
  run(seconds);
  EXPECT_EQ(model.batches.size(), 1U);
  EXPECT_GT(model.batches.at(16), 20);
}

TEST_F(Sharing, AgeStaysBoundedWhenTheModelSlowsDown) {
  Model& model = add_model(32, 0.5, 0.5);
  add_cameras(100, 30);
  measure();
  EXPECT_LT(oldest(), 100);
  model.each_ms = 5;
  measure();
  EXPECT_LT(oldest(), 100);
}

TEST_F(Sharing, AModelWhoseCostIsMostlyFixedKeepsLargeBatches) {
  add_model(32, 30, 0.1);
  add_cameras(64, 30);
  measure();
  expect_rate(0, 64, 32 / 0.0332 / 64);
}

TEST_F(Sharing, ASlowModelAtTwiceItsLoadStaysFullAndAnswersInTime) {
  add_model(8, 30, 0);
  add_cameras(18, 30);
  measure();
  expect_rate(0, 18, 8 / 0.03 / 18);
  EXPECT_LT(oldest(), 100);
}

TEST_F(Sharing, SoDoesOneThatRunsSingly) {
  add_model(1, 0, 30);
  add_cameras(2, 33);
  measure();
  expect_rate(0, 2, 1 / 0.03 / 2);
  EXPECT_LT(oldest(), 100);
}

TEST_F(Sharing, AnOverloadedModelLeavesAnotherAlone) {
  add_model(8, 0, 20);
  add_model(8, 0, 2);
  add_cameras(10, 30, {0});
  add_cameras(10, 30, {1});
  measure();
  expect_rate(0, 10, 5);
  expect_rate(10, 10, 30);
}

TEST_F(Sharing, CamerasThatNeedTwoBusyModelsGetTheirShareOfTheSlower) {
  add_model(8, 1, 2.375);  // 400 frames/s in full batches.
  add_model(8, 0, 10);
  add_cameras(20, 30, {0});
  add_cameras(5, 30, {1});
  add_cameras(5, 30, {0, 1});
  measure();
  expect_rate(20, 10, 10, 0.05);
  expect_rate(0, 20, (400 - 50) / 20.0, 0.05);
  EXPECT_LT(oldest(), 150);
}

TEST_F(Sharing, ALateCameraCannotMakeUpForItsAbsence) {
  add_model(8, 0, 10);
  add_model(8, 0, 1);
  add_cameras(4, 100);
  run(60);
  add_source(100);
  add_source(100, 1, 0, {0, 1});
  measure();
  expect_rate(0, 6, 100 / 6.0);
}

TEST(FairShares, OneThatWasHeldBackKeepsATurnForEachFrameThatWaited) {
  schedule::FairShares shares;
  const int room = shares.add_room({1, false});
  std::array<schedule::Claim, 2> claims;
  for (schedule::Claim& claim : claims) shares.join(claim, {room});
  const auto serve = [&](int held_frames) {
    shares.want(claims[0], 1);
    shares.want(claims[1], held_frames);
    const schedule::Claim* next = shares.next({});
    shares.release(room);
    return next - claims.data();
  };
  for (int turn = 0; turn < 100; ++turn) serve(0);
  int in_a_row = 0;
  while (serve(20) == 1) ++in_a_row;
  EXPECT_EQ(in_a_row, 21);
}

TEST(Room, HoldsFewerFramesTheMoreRegionsEachHas) {
  schedule::Room room(8, true);
  EXPECT_EQ(room.frames(true), schedule::Room::least_frames);
  room.measure(8, 0.5);
  room.count_requests(40);
  EXPECT_EQ(room.frames(true), 12);
  for (int frame = 0; frame < 100; ++frame) room.count_requests(1000);
  EXPECT_EQ(room.frames(true), schedule::Room::least_frames);
  for (int frame = 0; frame < 100; ++frame) room.count_requests(0);
  EXPECT_EQ(room.frames(true), 256);
}

}  // namespace
}  // namespace framewell::test
