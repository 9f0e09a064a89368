#include <cmath>
#include <random>

#include "health/rig.hpp"

namespace framewell::test {
namespace {

using health::Resource;

constexpr double mib = 1 << 20;

/// Plays a resource's amount, as a function of the minute.
void play(Rig& rig, Resource resource, int minutes, const std::function<double(double)>& amount) {
  rig.look_interval = 30s;
  for (int half = 0; half < 2 * minutes; ++half) {
    const int gpu = resource == Resource::gpu_memory ? 1 : Location::host;
    rig.holdings = {{resource, gpu, amount(half / 2.0)}};
    rig.pass(30s);
  }
}

TEST(Growth, NamesItsResourceAndClearsWhenItStops) {
  for (const auto& [resource, name, unit] : {std::tuple(Resource::gpu_memory, "gpu_memory", mib),
                                             {Resource::host_memory, "host_memory", mib},
                                             {Resource::threads, "threads", 1},
                                             {Resource::open_files, "open_files", 1}}) {
    Rig rig;
    play(rig, resource, 36, [unit = unit](double minute) { return (100 + 2 * minute) * unit; });
    ASSERT_THAT(rig.news(), ElementsAre(std::string("growth ") + name));
    EXPECT_EQ(rig.evidence("per_hour"), 120 * unit);
    EXPECT_THAT(rig.events[0].message, HasSubstr("from 100 to 160"));
    EXPECT_EQ(rig.events[0].gpu, rig.holdings[0].gpu);
    play(rig, resource, 15, [unit = unit](double) { return 172 * unit; });
    EXPECT_THAT(rig.news(), ElementsAre(std::string("growth ") + name + " cleared"));
  }
}

TEST(Growth, IsFoundUnderNoiseAndStaysRaised) {
  Rig rig;
  std::mt19937 random(1);
  play(rig, Resource::host_memory, 1000,
       [&](double minute) { return (2000 + minute + static_cast<double>(random() % 50)) * mib; });
  const auto news = rig.news();
  ASSERT_THAT(news, testing::Not(IsEmpty()));
  EXPECT_LE(news.size(), 3U);
  EXPECT_EQ(news.back(), "growth host_memory");
}

TEST(Growth, OfAFileAnHourIsFoundWithinTwoDays) {
  Rig rig;
  play(rig, Resource::open_files, 48 * 60,
       [](double minute) { return 330 + std::floor(minute / 60); });
  ASSERT_THAT(rig.news(), ElementsAre("growth open_files"));
  EXPECT_NEAR(rig.evidence("per_hour"), 1, 0.1);
}

TEST(Growth, StartUpStepsCyclesAndNoiseRaiseNone) {
  std::mt19937 random(1);
  const std::vector<std::function<double(double)>> courses{
      [](double minute) { return 4000 * std::min(minute / 20, 1.0); },
      [](double minute) { return 4000 - 3000 * std::exp(-minute / 10); },
      [](double minute) { return minute < 100 ? 1000 : 3000; },
      [](double minute) { return 1000 + 50 * std::fmod(minute, 12); },
      [&](double) { return 1000 + static_cast<double>(random() % 400); },
      [](double minute) { return 8000 + minute / 100; }};
  for (const auto& course : courses) {
    Rig rig;
    play(rig, Resource::host_memory, 1440, [&](double minute) { return course(minute) * mib; });
    EXPECT_THAT(rig.news(), IsEmpty()) << "course " << &course - courses.data();
  }
}

TEST(Growth, ComesWithMoreCamerasButNotWithOnesThatReplaceOthers) {
  Rig rig;
  std::vector<std::shared_ptr<health::CameraRecord>> cameras;
  double threads = 10;
  play(rig, Resource::threads, 60, [&](double) {
    cameras.push_back(rig.watch.camera("new"));
    return ++threads;
  });
  EXPECT_THAT(rig.news(), IsEmpty());
  play(rig, Resource::threads, 40, [&](double) {
    cameras.back() = rig.watch.camera("another");
    return ++threads;
  });
  EXPECT_THAT(rig.news(), ElementsAre("growth threads"));
}

}  // namespace
}  // namespace framewell::test
