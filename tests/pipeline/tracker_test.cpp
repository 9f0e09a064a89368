#include "pipeline/track/tracker.hpp"

#include <gmock/gmock.h>

#include <random>

namespace framewell::track {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// 40 pixels by 100.
Detection walker(double x, float score = 0.9F, int class_id = 0) {
  return {class_id, score, {static_cast<float>(x), 50, static_cast<float>(x + 40), 150}};
}

class Tracking : public testing::Test {
 protected:
  std::vector<std::int64_t> see(double time, const std::vector<Detection>& detections) {
    const Tracker::Update update = tracker_.update(detections, time);
    forgotten_.insert(forgotten_.end(), update.forgotten.begin(), update.forgotten.end());
    return update.ids;
  }

  /// For a second, to the right at 100 pixels a second.
  void walk_in() {
    for (int frame = 0; frame <= 30; ++frame) see(frame / 30.0, {walker(frame / 0.3)});
  }

  Tracker tracker_{{}, 0.5F};
  std::vector<std::int64_t> forgotten_;
};

TEST_F(Tracking, TwoThatCrossKeepTheirIdsThroughNoiseAndOcclusion) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    tracker_ = Tracker({}, 0.5F);
    std::mt19937 random(seed);
    std::normal_distribution<double> noise(0, 1.5);
    for (int frame = 0; frame < 90; ++frame) {
      const double time = frame / 30.0;
      const Detection front = walker(100 * time + noise(random));
      const Detection back = walker(300 - 100 * time + noise(random));
      if (std::abs(frame - 45) < 4) {
        ASSERT_THAT(see(time, {front}), ElementsAre(2)) << seed << ' ' << frame;
      } else {
        ASSERT_THAT(see(time, {back, front}), ElementsAre(1, 2)) << seed;
      }
    }
  }
}

TEST_F(Tracking, AWeakDetectionContinuesATrackButStartsNone) {
  walk_in();
  for (int frame = 31; frame < 90; ++frame) {
    ASSERT_THAT(see(frame / 30.0, {walker(frame / 0.3, 0.2F), walker(500, 0.4F)}),
                ElementsAre(1, no_track));
  }
}

TEST_F(Tracking, AWeakDetectionDoesNotBringBackAHiddenTrack) {
  walk_in();
  see(1.1, {});
  EXPECT_THAT(see(1.2, {walker(120, 0.2F)}), ElementsAre(no_track));
  EXPECT_THAT(see(1.3, {walker(130)}), ElementsAre(1));
}

TEST_F(Tracking, AStrongDetectionGoesBeforeAWeakOneThatFitsBetter) {
  walk_in();
  EXPECT_THAT(see(1.1, {walker(110, 0.2F), walker(118)}), ElementsAre(no_track, 1));
}

TEST_F(Tracking, MotionGoesByTimeAndNotByFrames) {
  walk_in();
  // Where the next frame would have had it, and where it is after the frames that were dropped.
  EXPECT_THAT(see(1.8, {walker(103), walker(180)}), ElementsAre(2, 1));
}

TEST_F(Tracking, ATrackIsForgottenAfterItsMemoryAndItsIdIsNotUsedAgain) {
  walk_in();
  see(1.9, {});
  EXPECT_THAT(forgotten_, IsEmpty());
  EXPECT_THAT(see(2.1, {walker(210)}), ElementsAre(2));
  EXPECT_THAT(forgotten_, ElementsAre(1));
}

TEST_F(Tracking, IdsLastInASourceSlowerThanTheMemoryButNotThroughItsOutage) {
  tracker_ = Tracker({}, 0.5F, 5);
  for (const double time : {0.0, 5.0, 10.03, 14.98, 20.0}) {
    EXPECT_THAT(see(time, {walker(0)}), ElementsAre(1)) << time;
  }
  EXPECT_THAT(see(60, {walker(0)}), ElementsAre(2));
}

TEST_F(Tracking, WhatIsSeenOnceIsForgottenAtOnce) {
  see(0, {walker(0)});
  see(0.03, {});
  EXPECT_THAT(forgotten_, ElementsAre(1));
}

TEST_F(Tracking, ClassesDoNotMix) {
  walk_in();
  EXPECT_THAT(see(1.1, {walker(110, 0.9F, 1), walker(120)}), ElementsAre(2, 1));
}

TEST_F(Tracking, TimesThatGoBackAndBoxesWithNoAreaDoNoHarm) {
  walk_in();
  EXPECT_THAT(see(0, {walker(100), {0, 0.9F, {5, 5, 5, 5}}}), ElementsAre(1, 2));
  EXPECT_THAT(see(0.1, {walker(110)}), ElementsAre(1));
}

TEST_F(Tracking, MemoryIsBoundedEvenIfTimeStandsStill) {
  std::int64_t last_id = 0;
  for (int scene = 0; scene < 30; ++scene) {
    const std::vector<Detection> crowd(100, walker(100 * scene));
    see(0, crowd);
    last_id = std::ranges::max(see(0, crowd));
  }
  EXPECT_EQ(last_id, 3000);
  EXPECT_EQ(last_id - std::ssize(forgotten_), Tracker::most_tracks);
}

}  // namespace
}  // namespace framewell::track
