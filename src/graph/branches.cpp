#include "graph/branches.hpp"

#include <algorithm>
#include <limits>

namespace framewell::graph {
namespace {

struct Columns {
  std::int64_t low = 0;
  std::int64_t high = 0;
};

/// Where a view lies within rows of `pitch` elements. It may reach outside them.
Columns columns_of(const View& view, std::int64_t pitch) {
  Columns columns{view.offset % pitch, view.offset % pitch};
  for (int axis = 0; axis < view.rank(); ++axis) {
    const std::int64_t stride = view.strides[axis];
    if (stride % pitch == 0) continue;
    (stride < 0 ? columns.low : columns.high) += (view.shape[axis] - 1) * stride;
  }
  return columns;
}

bool apart_in_rows(const View& a, const View& b, std::int64_t pitch) {
  if (pitch <= 0) return false;
  const Columns x = columns_of(a, pitch);
  const Columns y = columns_of(b, pitch);
  return std::min(x.low, y.low) >= 0 && std::max(x.high, y.high) < pitch &&
         (x.high < y.low || y.high < x.low);
}

struct Access {
  int step = 0;
  View view;
  bool fence = false;  ///< It follows all earlier accesses to its buffer, and stands for them.
};

/// For one buffer. Comparing all pairs would take the square of a wide concatenation's parts.
constexpr std::size_t most_accesses = 128;

/// For each step, the earlier ones that it must follow, the latest first.
std::vector<std::vector<int>> find_needs(const Program& program) {
  std::vector<std::vector<Access>> reads(program.buffers.size());
  std::vector<std::vector<Access>> writes(program.buffers.size());
  std::vector<std::vector<int>> all;
  for (const Step& step : program.steps) {
    const int index = static_cast<int>(all.size());
    std::vector<int>& needs = all.emplace_back();
    const auto follow = [&](const std::vector<Access>& earlier, const Access& next) {
      for (const Access& access : earlier) {
        const bool meets = access.fence || next.fence || may_overlap(access.view, next.view);
        if (access.step != index && meets) needs.push_back(access.step);
      }
    };
    for (const View& view : reads_of(step)) {
      follow(writes[view.buffer], reads[view.buffer].emplace_back(Access{index, view}));
    }
    std::vector<Access>& read = reads[step.output.buffer];
    std::vector<Access>& written = writes[step.output.buffer];
    const Access write{index, step.output, read.size() + written.size() > most_accesses};
    follow(read, write);
    follow(written, write);
    if (write.fence) read = written = {};
    written.push_back(write);
    std::sort(needs.rbegin(), needs.rend());
  }
  return all;
}

}  // namespace

bool may_overlap(const View& a, const View& b) {
  const auto parts = [&](std::int64_t pitch) { return apart_in_rows(a, b, pitch); };
  return a.buffer == b.buffer && !parts(std::numeric_limits<std::int64_t>::max()) &&
         std::none_of(a.strides.begin(), a.strides.end(), parts) &&
         std::none_of(b.strides.begin(), b.strides.end(), parts);
}

std::vector<Turn> find_branches(const Program& program) {
  std::vector<Turn> turns;
  Progress last;
  last.fill(-1);
  for (const std::vector<int>& needs : find_needs(program)) {
    Turn turn;
    turn.done.fill(-1);
    const auto wait_for = [&](int step) {
      if (step < 0 || turn.done[turns[step].lane] >= step) return;
      turn.after.push_back(step);
      for (int lane = 0; lane < most_lanes; ++lane) {
        turn.done[lane] = std::max(turn.done[lane], turns[step].done[lane]);
      }
      turn.done[turns[step].lane] = step;
    };
    for (const int step : needs) wait_for(step);

    // The first lane that holds nothing unfinished, or else the one that was used longest ago.
    const auto* free =
        std::mismatch(last.begin(), last.end(), turn.done.begin(), std::not_equal_to<>()).first;
    if (free == last.end()) free = std::min_element(last.begin(), last.end());
    turn.lane = static_cast<int>(free - last.begin());
    wait_for(last[turn.lane]);
    last[turn.lane] = static_cast<int>(turns.size());
    turns.push_back(std::move(turn));
  }
  return turns;
}

}  // namespace framewell::graph
