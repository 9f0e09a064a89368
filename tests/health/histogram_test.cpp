#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include <framewell/health.hpp>

namespace framewell {
namespace {

Histogram histogram_of(std::initializer_list<double> times) {
  Histogram histogram;
  for (const double ms : times) histogram.add(ms);
  return histogram;
}

TEST(Histogram, PercentilesAreWithinOnePercent) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> draw(3, 2);
  std::vector<double> times(20'000);
  Histogram histogram;
  for (double& time : times) histogram.add(time = draw(random));
  std::sort(times.begin(), times.end());
  for (const int percent : {1, 50, 90, 99}) {
    const double exact = times[times.size() * percent / 100 - 1];
    EXPECT_NEAR(histogram.percentile(percent / 100.0), exact, exact * 0.0101);
    EXPECT_GE(histogram.count_up_to(exact), 200 * percent);
    EXPECT_LE(histogram.count_up_to(exact / 1.0101), 200 * percent);
  }
  EXPECT_EQ(histogram.percentile(1), times.back());
  EXPECT_NEAR(histogram.percentile(0), times.front(), times.front() * 0.0101);
}

TEST(Histogram, TakesAnyNumber) {
  EXPECT_EQ(Histogram().percentile(0.5), 0);
  const Histogram odd = histogram_of({0, -1, NAN, INFINITY, 1e-300});
  EXPECT_EQ(odd.count(), 5);
  EXPECT_EQ(odd.count_up_to(0), 4);
  EXPECT_EQ(odd.count_up_to(INFINITY), 5);
  EXPECT_TRUE(std::isfinite(odd.sum()));
  EXPECT_EQ(histogram_of({0, 0}).percentile(0.5), 0);
}

TEST(Histogram, AddsAndSubtracts) {
  const Histogram earlier = histogram_of({5, 900});
  Histogram later = earlier;
  later += histogram_of({1, 2, 30});
  EXPECT_EQ(later.count(), 5);
  EXPECT_EQ(later.percentile(1), 900);

  const Histogram recent = later.since(earlier);
  EXPECT_EQ(recent.count(), 3);
  EXPECT_EQ(recent.sum(), 33);
  EXPECT_NEAR(recent.percentile(0.5), 2, 0.02);
  EXPECT_NEAR(recent.percentile(1), 30, 0.3);
  EXPECT_EQ(later.since(later).percentile(1), 0);
  EXPECT_EQ(histogram_of({7}).since(later).sum(), 7) << "its counts began again";
}

}  // namespace
}  // namespace framewell
