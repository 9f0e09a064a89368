#include "pipeline/track/assignment.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace framewell::track {
namespace {

using Rows = std::vector<std::vector<Candidate>>;

double best_by_trying_all(const Rows& rows, std::size_t row = 0, unsigned taken = 0) {
  if (row == rows.size()) return 0;
  double best = best_by_trying_all(rows, row + 1, taken);
  for (const auto& [column, gain] : rows[row]) {
    if ((taken >> column & 1U) != 0) continue;
    best = std::max(best, gain + best_by_trying_all(rows, row + 1, taken | 1U << column));
  }
  return best;
}

TEST(Assignment, GivesUpTheBestPairForABetterWhole) {
  EXPECT_EQ(assign({{{0, 0.9}, {1, 0.8}}, {{0, 0.7}}, {}}, 2), (std::vector{1, 0, unpaired}));
}

TEST(Assignment, EqualsTheBestOfAllPairings) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const int columns = random() % 7;
    Rows rows(random() % 7);
    for (auto& row : rows) {
      for (int column = 0; column < columns; ++column) {
        if (random() % 3 != 0) row.push_back({column, (1 + random() % 10) / 10.0});
      }
    }
    const std::vector<int> chosen = assign(rows, columns);
    double sum = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (chosen[row] == unpaired) continue;
      ASSERT_EQ(std::ranges::count(chosen, chosen[row]), 1);
      const auto pair = std::ranges::find(rows[row], chosen[row], &Candidate::column);
      ASSERT_NE(pair, rows[row].end());
      sum += pair->gain;
    }
    ASSERT_NEAR(sum, best_by_trying_all(rows), 1e-9) << trial;
  }
}

}  // namespace
}  // namespace framewell::track
