#include <random>

#include "health/rig.hpp"

namespace framewell::test {
namespace {

/// A model whose batch of `size` takes 20 ms and 5 for each item when it runs alone.
class SlowdownTest : public testing::Test {
 protected:
  struct Load {
    double slower = 1;
    int crowd = 1;       ///< Its other batches are another model's.
    double squeeze = 1;  ///< How much the crowd stretches a batch: from 1 to `crowd`.
    int size = 4;
    Clock::duration pause = 50ms;
  };

  void run(Clock::duration time, const Load& load) {
    const double alone_ms = 20 + 5 * load.size;
    batch.size = batch.padded_size = load.size;
    batch.warm_up_ms = warmed_up ? alone_ms : 0;
    for (const auto end = rig.now + time; rig.now < end; rig.pass(load.pause)) {
      std::vector<std::unique_ptr<health::ModelRecord::Flight>> others(load.crowd - 1);
      for (auto& flight : others) flight = other->begin({.size = 1, .gpu = 0});
      const auto flight = model->begin(batch);
      const double ms = alone_ms * load.slower * load.squeeze * jitter_(random_);
      rig.pass(std::chrono::microseconds(static_cast<int>(1000 * ms)));
      flight->done(ms);
    }
  }

  Rig rig;
  std::shared_ptr<health::ModelRecord> model = rig.watch.model("yolo");
  std::shared_ptr<health::ModelRecord> other = rig.watch.model("other");
  health::ModelRecord::Batch batch{.shape = "3x640x640", .gpu = 0};
  bool warmed_up = false;

 private:
  std::mt19937 random_{1};
  std::uniform_real_distribution<double> jitter_{0.95, 1.05};
};

TEST_F(SlowdownTest, ThreeTimesSlowerFiresWithEvidenceAndLaterClears) {
  run(1min, {});
  rig.status = GpuStatus{.celsius = 91,
                         .core_megahertz = 660,
                         .slowdowns = std::vector{Slowdown::power_cap, Slowdown::temperature}};
  run(20s, {.slower = 3});
  ASSERT_THAT(rig.news(), ElementsAre("slowdown yolo"));
  EXPECT_NEAR(rig.evidence("ratio"), 3, 0.1);
  EXPECT_NEAR(rig.evidence("usual_ms"), 40, 1);
  EXPECT_EQ(rig.evidence("batch_size"), 4);
  EXPECT_EQ(rig.evidence("celsius"), 91);
  EXPECT_FALSE(rig.events[0].evidence.contains("watts"));
  EXPECT_EQ(rig.events[0].slowdowns, rig.status->slowdowns);
  EXPECT_THAT(rig.events[0].message,
              HasSubstr("(GPU 0, 660 MHz, 91 C, held down by power_cap and temperature)"));

  run(5min, {.slower = 3});
  rig.pass(1min);
  run(1min, {.slower = 1.8});
  EXPECT_THAT(rig.news(), IsEmpty()) << "it neither becomes the baseline nor clears while idle";
  run(20s, {});
  EXPECT_THAT(rig.news(), ElementsAre("slowdown yolo cleared"));
}

TEST_F(SlowdownTest, NoChangeOfLoadFires) {
  warmed_up = true;
  std::mt19937 random(2);
  for (int turn = 0; turn < 40; ++turn) {
    const int crowd = 1 + static_cast<int>(random() % 6);
    const double squeeze = random() % 2 == 0 ? 1 : crowd;
    run(25s, {.crowd = crowd, .squeeze = squeeze, .size = 4 << random() % 2});
  }
  EXPECT_THAT(rig.news(), IsEmpty());
}

TEST_F(SlowdownTest, FiresInAPairThatNeverRanAlone) {
  run(1min, {.crowd = 2, .squeeze = 2});
  run(25s, {.slower = 3, .crowd = 2, .squeeze = 2});
  EXPECT_THAT(rig.news(), ElementsAre("slowdown yolo"));
}

TEST_F(SlowdownTest, FiresWhenItMakesBatchesLargerAndTheGpuFull) {
  warmed_up = true;
  run(1min, {.size = 1});
  run(25s, {.slower = 3, .crowd = 3, .squeeze = 3, .size = 8});
  EXPECT_THAT(rig.news(), ElementsAre("slowdown yolo"));
}

TEST_F(SlowdownTest, FiresOnACreep) {
  for (double slower = 1; slower < 3; slower *= 1.05) run(10s, {.slower = slower});
  EXPECT_THAT(rig.news(), ElementsAre("slowdown yolo"));
}

TEST_F(SlowdownTest, WarmUpIdlenessAndBurstsRaiseNone) {
  run(30s, {.slower = 5});
  run(1min, {});
  rig.pass(10min);
  run(3s, {.slower = 3});  // The clocks come up again.
  rig.pass(1min);
  run(5min, {.slower = 3, .pause = 2s});  // They stay down.
  run(1min, {});
  run(4s, {.slower = 3});
  run(1min, {});
  EXPECT_THAT(rig.news(), IsEmpty());
}

TEST_F(SlowdownTest, EachShapeGenerationAndDeviceHasItsOwnBaseline) {
  run(30s, {});
  batch.shape = "3x1280x1280";
  run(30s, {.slower = 3});
  batch.generation = 1;
  run(1min, {.slower = 9});
  batch = {.shape = "3x640x640", .gpu = 1};
  run(30s, {.slower = 3});
  EXPECT_THAT(rig.news(), IsEmpty());
  run(25s, {.slower = 9});
  ASSERT_THAT(rig.news(), ElementsAre("slowdown yolo"));
  EXPECT_EQ(rig.events[0].gpu, 1);
}

TEST(Baselines, ForgetTheShapesThatWereUsedLongestAgo) {
  health::Baselines baselines;
  for (int width = 0; width < 700; ++width) {
    baselines.learn({.shape = "common"}, 1, 7);
    baselines.learn({.shape = std::to_string(width)}, 1, 1);
  }
  EXPECT_EQ(baselines.kinds(), health::Baselines::most_kinds);
  EXPECT_EQ(baselines.usual_ms({.shape = "common"}, 1), 7);
}

TEST(Crowds, AreTheMeanOverAFlightOnItsOwnDevice) {
  health::Crowds crowds;
  const Clock::time_point start{1h};
  const auto first = crowds.enter(0, start);
  const auto elsewhere = crowds.enter(1, start);
  const auto second = crowds.enter(0, start + 3ms);
  EXPECT_EQ(crowds.leave(first, start + 4ms), 1.25);
  EXPECT_EQ(crowds.leave(second, start + 5ms), 1.5);
  EXPECT_EQ(crowds.leave(elsewhere, start + 5ms), 1);
}

}  // namespace
}  // namespace framewell::test
