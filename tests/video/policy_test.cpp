#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "video/backoff.hpp"
#include "video/lag.hpp"
#include "video/skips.hpp"
#include "video/splicer.hpp"

namespace framewell::video {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;

TEST(Backoff, DoublesUpToItsCapAndStartsAgainAfterASteadyConnection) {
  Backoff backoff(30s, 1);
  const auto expect_limit = [&](double limit, Seconds streamed) {
    EXPECT_THAT(backoff.next(streamed).count(),
                testing::AllOf(testing::Ge(limit / 2), testing::Le(limit)));
  };
  for (const double limit : {0.5, 1.0, 2.0, 4.0, 8.0, 16.0}) expect_limit(limit, 0s);
  for (int i = 0; i < 2000; ++i) expect_limit(30, 9s);
  expect_limit(0.5, 10s);
  expect_limit(1, 0s);
  EXPECT_LE(Backoff(10ms, 1).next(0s), 10ms);
}

TEST(Backoff, SpreadsCamerasThatFailTogether) {
  std::mt19937 seeds(1);
  std::multiset<int> tenths;
  for (int i = 0; i < 1000; ++i) {
    tenths.insert(static_cast<int>(Backoff(30s, seeds()).next(0s) / 25ms));
  }
  for (int tenth = 10; tenth < 20; ++tenth) EXPECT_NEAR(tenths.count(tenth), 100, 40);
}

/// A camera at 25 frames/s and its reader, on a clock of their own.
struct Simulation {
  std::function<Seconds(int)> arrival = [](int i) { return i * 40ms; };
  std::function<Seconds(int)> step = [](int) { return 40ms; };
  std::function<Seconds(int)> work = [](int) { return 10ms; };
  int group = 50;
  int frames = 20'000;

  int skipped = 0;
  Seconds oldest{0};  ///< Of a packet when it was decoded.

  Simulation& run() {
    Deadline now;
    Backlog backlog(now);
    KeyGate gate(1s);
    bool whole = true;
    for (int i = 0; i < frames; ++i) {
      const Deadline asked = now;
      const Deadline arrived = after({}, arrival(i));
      now = std::max(now, arrived) + 20us;
      const bool key = i % group == 0;
      const bool admitted = gate.admits(key, backlog.take(asked, now, step(i)));
      EXPECT_TRUE(!admitted || whole || key) << i;
      whole = admitted;
      skipped += admitted ? 0 : 1;
      if (!admitted) continue;
      oldest = std::max<Seconds>(oldest, now - arrived);
      now = after(now, work(i));
    }
    return *this;
  }
};

TEST(Lag, AReaderThatKeepsUpSkipsNothingWhateverTheCamerasClockDoes) {
  const auto busy = [](int) { return 36ms; };
  for (const double rate : {0.1, 0.99, 1.01, 3.0}) {
    const auto drifting = [=](int) { return 40ms * rate; };
    EXPECT_EQ((Simulation{.step = drifting, .work = busy}.run().skipped), 0) << rate;
  }
  const auto jumping = [](int i) { return i % 1000 == 0 ? 3600s : Seconds(40ms); };
  EXPECT_EQ((Simulation{.step = jumping, .work = busy}.run().skipped), 0);
}

TEST(Lag, NorForBurstsAndPauses) {
  const auto cached = [](int i) { return std::max(0, i - 250) * 40ms; };
  EXPECT_EQ(Simulation{.arrival = cached}.run().skipped, 0);
  const auto in_segments = [](int i) { return i / 150 * 6s; };
  EXPECT_EQ(Simulation{.arrival = in_segments}.run().skipped, 0);
  const auto pausing = [](int i) { return i * 40ms + i / 1000 * 8s; };
  EXPECT_EQ(Simulation{.arrival = pausing}.run().skipped, 0);
}

TEST(Lag, StaysBoundedWhenDecodingIsTooSlow) {
  for (const auto work : {41ms, 80ms, 400ms}) {
    for (const int group : {1, 50, 250}) {
      for (const double rate : {0.99, 1.01}) {
        const auto result = Simulation{.step = [=](int) { return 40ms * rate; },
                                       .work = [=](int) { return work; },
                                       .group = group}
                                .run();
        SCOPED_TRACE(testing::Message() << work.count() << " ms, " << group << ", " << rate);
        EXPECT_LT(result.oldest, 1.2s);
        // It is busy for half the time, or else decodes the start of each group.
        EXPECT_GE(result.frames - result.skipped,
                  std::min<int>(result.frames * 20ms / work, result.frames / group));
      }
    }
  }
}

TEST(Lag, StaysBoundedThroughJumpsAndWithoutStamps) {
  const auto slow = [](int) { return 80ms; };
  const auto jumping = [](int i) { return i % 20 == 0 ? 3600s : Seconds(40ms); };
  EXPECT_LT((Simulation{.step = jumping, .work = slow}.run().oldest), 1.2s);
  const auto guessed = [](int) { return Seconds(1.0 / 120); };
  const auto untimed = Simulation{.step = guessed, .work = slow, .group = 1}.run();
  EXPECT_LT(untimed.oldest, 1.2s);
  EXPECT_GT(untimed.frames - untimed.skipped, untimed.frames / 3);
}

TEST(Lag, OneLongStopCostsOnlyTheFramesUpToTheNextFreshKeyFrame) {
  const auto stopping = [](int i) { return i == 10 ? 5s : Seconds(10ms); };
  EXPECT_EQ((Simulation{.work = stopping, .frames = 500}.run().skipped), 150 - 11);
}

TEST(Skips, EachIsCountedBeforeThePictureThatFollowsIt) {
  Skips skips;
  skips.send(0);
  skips.send(3);
  for (const int stamp : {1, 2, 6, 4, 5}) skips.skip(stamp);
  for (const int stamp : {9, 7, 8, 12, 10}) skips.send(stamp);
  std::vector<std::int64_t> counts;
  for (const int stamp : {0, 3, 9, 10, 12}) counts.push_back(skips.count_before(stamp));
  EXPECT_THAT(counts, ElementsAre(0, 2, 5, 0, 0));
  skips.skip(std::nullopt);
  EXPECT_EQ(skips.uncounted(), 1);
  EXPECT_EQ(skips.count_before(std::nullopt), 1);
}

TEST(Splicer, StampsCountOnAndStepsAreEvenWhereAClockStartsAgain) {
  Splicer splicer({1, 10}, 100ms, 1);
  std::vector<std::int64_t> stamps;
  std::vector<double> steps;
  for (const int start : {500, 20, 20, -7}) {
    for (const int place : {0, 3, 1, 2}) {
      AVPacket packet{.pts = start + place, .flags = place == 0 ? AV_PKT_FLAG_KEY : 0};
      steps.push_back(splicer.place(packet).count());
      stamps.push_back(packet.pts - 500);
    }
  }
  EXPECT_THAT(stamps, ElementsAre(0, 3, 1, 2, 4, 7, 5, 6, 8, 11, 9, 10, 12, 15, 13, 14));
  EXPECT_THAT(steps, Each(testing::DoubleNear(0.1, 1e-9)));
}

TEST(Splicer, NoStampGivesAStepBack) {
  Splicer splicer({1, 90'000}, 40ms, 2);
  const std::array<std::int64_t, 6> odd{0, 1, INT64_MAX, INT64_MIN + 1, AV_NOPTS_VALUE, -3600};
  std::minstd_rand random(1);
  for (int i = 0; i < 1000; ++i) {
    AVPacket packet{.pts = odd[random() % 6], .dts = odd[random() % 6], .flags = i % 2};
    packet.duration = odd[random() % 6];
    ASSERT_GE(splicer.place(packet), 0s);
  }
}

}  // namespace
}  // namespace framewell::video
