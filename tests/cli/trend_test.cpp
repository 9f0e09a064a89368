#include "cli/monitor/trend.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <map>
#include <random>

namespace framewell::cli {
namespace {

constexpr double mebibyte = 1 << 20;

/// A run of `count` samples a second apart, whose MiB are a function of the share that has passed.
Series run_of(int count, const std::function<double(double)>& mebibytes) {
  Series series;
  for (int i = 0; i < count; ++i) series.add(i, mebibytes(1.0 * i / count) * mebibyte);
  return series;
}

TEST(Trend, TellsALeakFromWhatIsNone) {
  std::mt19937 random(1);
  const auto noise = [&] { return random() % 4 == 0 ? random() % 500 : 0; };
  for (const int count : {200, 1000, 100'000}) {
    SCOPED_TRACE(count);
    const auto course = [&](const std::function<double(double)>& mebibytes) {
      return to_string(run_of(count, mebibytes).trend().course);
    };
    EXPECT_EQ(course([](double t) { return 900 + 40 * t; }), "growing");
    EXPECT_EQ(course([&](double t) { return 900 + 400 * t + noise(); }), "growing");
    EXPECT_EQ(course([](double t) { return 64 * std::floor(t * 12); }), "growing");
    EXPECT_EQ(course([](double t) { return t > 0.9 ? 0 : 900 * t; }), "growing");
    EXPECT_EQ(course([](double t) { return 900 * std::min(t, 0.4); }), "plateau");
    EXPECT_EQ(course([](double t) { return t > 0.9 ? t : 900; }), "plateau");
    EXPECT_EQ(course([&](double /*t*/) { return 900 + noise(); }), "plateau");
    EXPECT_NE(course([](double t) { return 900 + 300 * std::fmod(t * 7, 1); }), "growing");
    EXPECT_EQ(course([](double t) { return t > 0.75 ? 2000 : 900; }), "unsettled");
    EXPECT_NE(course([](double t) { return 900 * (1 - std::exp(-6 * t)); }), "growing");
    EXPECT_EQ(course([](double t) { return 900 - 400 * t; }), "falling");
  }
  EXPECT_EQ(run_of(10, [](double t) { return 900 * t; }).trend().course, Course::too_short);
}

TEST(Trend, MemoryThatComesAndGoesIsMostlyAPlateau) {
  std::mt19937 random(1);
  for (const int count : {30, 600}) {
    std::map<Course, int> verdicts;
    for (int run = 0; run < 1000; ++run) {
      ++verdicts[run_of(count, [&](double /*t*/) { return 900 + random() % 200; }).trend().course];
    }
    EXPECT_GT(verdicts[Course::plateau], 850) << count;
    EXPECT_LT(verdicts[Course::growing], 10) << count;
  }
}

TEST(Trend, ALongRunKeepsItsPeakAndRateInBoundedMemory) {
  const Series series = run_of(100'000, [](double t) { return t == 0.25 ? 5000 : 1000 * t; });
  EXPECT_LE(series.lows().size(), 2048);
  EXPECT_EQ(series.peak().seconds, 25'000);
  EXPECT_EQ(series.peak().bytes, 5000 * mebibyte);
  EXPECT_NEAR(series.trend().bytes_per_second, mebibyte / 100, 1);
}

}  // namespace
}  // namespace framewell::cli
