#include <gmock/gmock.h>

#include <atomic>
#include <cmath>
#include <latch>
#include <set>

#include "server/reports/metrics.hpp"
#include "server/reports/recent.hpp"
#include "server/reports/slow_reading.hpp"

namespace framewell::server {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

TEST(Labels, DifferentBytesStayDifferentText) {
  const std::set<std::string> names{"a\xff", "a\xfe", "a\ufffd", "a\ufffdff", "a\\xff",
                                    "a\x1b", "a\n",   "a\\n",    "a\ufffd1b", {"a\0", 2}};
  std::set<std::string> texts;
  for (const std::string& name : names) {
    const std::string text = Labels{{"camera", name}}.text();
    EXPECT_EQ(printable(text), text);
    texts.insert(text);
  }
  EXPECT_EQ(texts.size(), names.size());
  EXPECT_EQ((Labels{{"a", "é\"\\\n"}, {"b", ""}, {"c", "caf\xe9"}}.text()),
            R"(a="é\"\\\n",c="caf�e9")");
}

TEST(Exposition, GivesEachSeriesOnceAndNoNumberForWhatIsMissing) {
  Exposition out;
  Family& first = out.gauge("a", "One.");
  Family& second = out.counter("b_total", "Two.");
  second.add({}, std::int64_t{141} << 30);
  first.add({{"x", "1"}}, 0.5);
  first.add({{"x", "1"}, {"y", ""}}, 2);
  first.add({{"x", "2"}}, std::nullopt);
  first.add({{"x", "3"}}, NAN);
  EXPECT_EQ(out.text(),
            "# HELP a One.\n# TYPE a gauge\na{x=\"1\"} 0.5\n"
            "# HELP b_total Two.\n# TYPE b_total counter\nb_total 151397597184\n");
}

TEST(Metrics, ACameraThatLingersGivesWayToItsSuccessor) {
  Exposition out;
  write_cameras(out, {.cameras = {{.name = "door", .received = 90, .replay = ReplayHealth()},
                                  {.name = "door", .received = 2}}});
  EXPECT_THAT(out.text(), HasSubstr("framewell_camera_received_total{camera=\"door\"} 2\n#"));
  EXPECT_THAT(out.text(), Not(HasSubstr("framewell_replay_packed_total{")));
}

TEST(Metrics, AnOrdinalBecomesItsGpusUuid) {
  const Health health{.devices = {{.gpu = 1, .uuid = "bb"}, {.gpu = 0, .lost = "x", .uuid = "aa"}},
                      .alarms = {{.kind = EventKind::stall, .subject = "m", .gpu = 1}}};
  const auto weights = [](int gpu, std::int64_t bytes) {
    return MemoryAccount{.owner = "m", .kind = MemoryKind::gpu, .gpu = gpu, .use = {bytes}};
  };
  Exposition out;
  write_devices(out, health);
  write_alarms(out, health);
  write_ledger(out, {.accounts = {weights(0, 5), weights(1, 7)}}, health);
  write_own_memory(out, std::vector<OwnMemory>{{.gpu = 1, .buffers = 7, .libraries = 9}}, health);
  for (const char* line : {R"(device_info{uuid="bb",ordinal="1"} 1)", R"(device_lost{uuid="aa"} 1)",
                           R"(alarm_active{kind="stall",subject="m",uuid="bb"} 1)",
                           R"(ledger_bytes{owner="m",purpose="weights",kind="gpu",uuid="aa"} 5)",
                           R"(ledger_bytes{owner="m",purpose="weights",kind="gpu",uuid="bb"} 7)",
                           R"(own_gpu_memory_bytes{uuid="bb",part="libraries"} 9)"}) {
    EXPECT_THAT(out.text(), HasSubstr(line));
  }
  EXPECT_THAT(out.text(), Not(HasSubstr("context")));
}

class RecentFigures : public testing::Test {
 protected:
  /// The model answers 100 a second, each in `ms`. A viewer asks at every `step`.
  Recents pass(std::chrono::milliseconds time, std::chrono::milliseconds step, double ms) {
    Recents recents;
    for (; time > 0ms; time -= step) {
      for (int i = 0; i < step / 10ms; ++i) health_.models[0].traffic.latency.total.add(ms);
      recents = history_.look(now_ += step, health_);
    }
    return recents;
  }

  static void expect_steady(const Recent& recent, double ms) {
    EXPECT_NEAR(recent.latency.count() / recent.seconds, 100, 1e-6);
    EXPECT_NEAR(recent.latency.percentile(1), ms, ms / 100);
  }

  History history_;
  History::Time now_;
  Health health_{.models = {{.name = "m"}}};
};

TEST_F(RecentFigures, ForgetThePastHoweverOftenViewersAsk) {
  for (const auto step : {10ms, 330ms, 1000ms, 2000ms}) {
    pass(20s, step, 900);
    const Recent recent = pass(8s, step, 3).models.at("m");
    expect_steady(recent, 3);
    EXPECT_THAT(recent.seconds, testing::AllOf(testing::Ge(5), testing::Le(7)));
  }
}

TEST_F(RecentFigures, BeginAgainAfterAPause) {
  EXPECT_TRUE(history_.is_stale(now_));
  pass(5s, 1s, 900);
  EXPECT_FALSE(history_.is_stale(now_ + 9s));
  EXPECT_TRUE(pass(60s, 60s, 900).models.empty());
  expect_steady(pass(500ms, 500ms, 3).models.at("m"), 3);
}

TEST_F(RecentFigures, BeginAgainForANamesakeEvenWithHigherCounts) {
  pass(2s, 100ms, 900);
  health_.models[0].traffic = {};
  EXPECT_TRUE(pass(4s, 4s, 3).models.empty());
  expect_steady(pass(1s, 1s, 3).models.at("m"), 3);
}

TEST_F(RecentFigures, FallToNothingWhenTrafficStops) {
  pass(5s, 1s, 3);
  EXPECT_EQ(history_.look(now_ + 6s, health_).models.at("m").latency.count(), 0);
}

TEST(SlowReading, IsSharedWhileItRunsAndThenReadAgain) {
  std::latch go(1);
  std::atomic<int> calls = 0;
  SlowReading<int> reading(
      [&] {
        go.wait();
        return ++calls;
      },
      1h);
  const auto first = reading.begin();
  const auto second = reading.begin();
  go.count_down();
  EXPECT_EQ(first.get(), 1);
  EXPECT_EQ(second.get(), 1);
  EXPECT_EQ(reading.begin().get(), 2);
}

}  // namespace
}  // namespace framewell::server
