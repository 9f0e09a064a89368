#pragma once

#include <array>
#include <vector>

#include "graph/program.hpp"

namespace framewell::graph {

inline constexpr int most_lanes = 8;

/// For each lane, the index of one of its steps, or -1.
using Progress = std::array<int, most_lanes>;

/// When a step may run. The steps of one lane run in order, and lanes run side by side.
struct Turn {
  int lane = 0;
  std::vector<int> after;  ///< The steps that it waits for, without those that they imply.
  Progress done{};         ///< What has certainly ended before it starts.
};

/// One for each step. Running the steps one by one, in their order, honours it too.
std::vector<Turn> find_branches(const Program& program);

/// False only where the two certainly have no element in common.
bool may_overlap(const View& a, const View& b);

}  // namespace framewell::graph
