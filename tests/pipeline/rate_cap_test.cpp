#include "schedule/rate_cap.hpp"

#include <gtest/gtest.h>

#include <random>

namespace framewell::schedule {
namespace {

std::vector<int> passed(double cap, double rate, int frames, double jitter = 0, unsigned seed = 0) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> noise(-jitter, jitter);
  RateCap rate_cap(cap);
  std::vector<int> indices;
  for (int index = 0; index < frames; ++index) {
    if (rate_cap.passes(index / rate + noise(random))) indices.push_back(index);
  }
  return indices;
}

TEST(RateCap, TakesEvenlySpacedFrames) {
  EXPECT_EQ(passed(10, 30, 13), (std::vector{0, 3, 6, 9, 12}));
  EXPECT_EQ(passed(15, 30, 7), (std::vector{0, 2, 4, 6}));
  EXPECT_EQ(passed(25, 30, 3000).size(), 2500U);
}

TEST(RateCap, KeepsItsRateUnderJitter) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    EXPECT_NEAR(passed(10, 30, 3000, 0.012, seed).size(), 1000, 1);
    EXPECT_NEAR(passed(29, 30, 3000, 0.012, seed).size(), 2900, 1);
    EXPECT_GE(passed(30, 30, 3000, 0.012, seed).size(), 2999U);
    EXPECT_EQ(passed(30, 25, 3000, 0.005, seed).size(), 3000U);
  }
}

TEST(RateCap, SavesNothingUpInAGapAndFollowsAClockThatStartsAgain) {
  RateCap cap(10);
  for (const double start : {0.0, 60.0, 5.0}) {
    int count = 0;
    for (int frame = 0; frame < 1000; ++frame) count += cap.passes(start + frame / 1000.0) ? 1 : 0;
    EXPECT_NEAR(count, 10, 1) << start;
  }
}

}  // namespace
}  // namespace framewell::schedule
