#include <gmock/gmock.h>

#include <numeric>

#include "server/cameras/base64.hpp"
#include "server/cameras/preview_turns.hpp"
#include "server/cameras/trouble_log.hpp"

namespace framewell::server {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Each;
using testing::Ge;
using testing::Le;

const auto some_morning = std::chrono::steady_clock::time_point(1000h);

/// How many previews each camera gets in a minute. A period of 0 falls silent after one frame.
std::vector<int> previews_in_a_minute(const std::vector<int>& periods_ms, double cores,
                                      std::chrono::milliseconds cost) {
  PreviewTurns turns(cores);
  for (int earlier = 0; earlier < 200; ++earlier) turns.measure(cost);
  std::vector<PreviewTurns::Place> places(periods_ms.size());
  std::vector<int> counts(periods_ms.size());
  for (int ms = 0; ms < 60'000; ms += 5) {
    for (std::size_t camera = 0; camera < places.size(); ++camera) {
      if (ms > 0 && (periods_ms[camera] == 0 || ms % periods_ms[camera] != 0)) continue;
      counts[camera] += turns.take(places[camera], some_morning + ms * 1ms) ? 1 : 0;
    }
  }
  return counts;
}

TEST(PreviewTurns, FewCamerasGetTenASecondOrElseEveryFrame) {
  const std::vector<int> counts = previews_in_a_minute({5, 40, 95, 100, 1000}, 1, 5ms);
  EXPECT_THAT(std::vector(counts.begin(), counts.end() - 1), Each(AllOf(Ge(595), Le(602))));
  EXPECT_EQ(counts.back(), 60);
}

TEST(PreviewTurns, HundredsShareTheirCoresEvenlyWhateverTheirRates) {
  std::vector<int> periods(150, 10);
  periods.resize(300, 200);
  // Half a core makes 6,000 in a minute.
  const std::vector<int> counts = previews_in_a_minute(periods, 0.5, 5ms);
  EXPECT_THAT(counts, Each(AllOf(Ge(18), Le(22))));
  EXPECT_THAT(std::reduce(counts.begin(), counts.end()), AllOf(Ge(5900), Le(6020)));
}

TEST(PreviewTurns, DearerOnesComeLessOften) {
  EXPECT_THAT(previews_in_a_minute({40}, 0.25, 250ms), Each(AllOf(Ge(60), Le(61))));
}

TEST(PreviewTurns, SilentCamerasHoldUpNoOther) {
  std::vector<int> periods(100, 0);
  periods.push_back(40);
  EXPECT_GE(previews_in_a_minute(periods, 1, 5ms).back(), 590);
}

TEST(TroubleLog, SaysAnOutageOnce) {
  TroubleLog log;
  EXPECT_EQ(log.line_for("refused; trying again in 1 s", some_morning),
            "refused; trying again in 1 s");
  EXPECT_FALSE(log.line_for("refused; trying again in 2 s", some_morning + 1h));
  log.recover();
  EXPECT_TRUE(log.line_for("refused; trying again in 1 s", some_morning + 2h));
}

TEST(TroubleLog, CountsWhatAFloodLeavesOut) {
  TroubleLog log;
  int lines = 0;
  for (int index = 0; index < 100; ++index) {
    lines += log.line_for(std::to_string(index), some_morning) ? 1 : 0;
  }
  EXPECT_EQ(lines, TroubleLog::lines_per_minute);
  EXPECT_EQ(log.line_for("late", some_morning + 1min), "late (after 95 more that were not logged)");
}

TEST(Base64, MatchesItsStandard) {
  EXPECT_EQ(base64(""), "");
  EXPECT_EQ(base64("foob"), "Zm9vYg==");
  EXPECT_EQ(base64("fooba"), "Zm9vYmE=");
  EXPECT_EQ(base64("foobar"), "Zm9vYmFy");
  EXPECT_EQ(base64("\xfb\xff\xbf"), "+/+/");
}

}  // namespace
}  // namespace framewell::server
