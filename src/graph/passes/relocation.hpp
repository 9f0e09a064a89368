#pragma once

#include <optional>

#include "graph/program.hpp"

namespace framewell::graph {

/// Where a dense buffer's elements go in a larger one: in rows, which lie `pitch` apart.
struct Relocation {
  int buffer = -1;
  std::int64_t offset = 0;
  std::int64_t row = 1;
  std::int64_t pitch = 1;

  /// Nothing for a view that runs from one row into the next.
  std::optional<View> apply(View view) const;
};

/// Moves the step's views of `buffer`, and says whether it can still run.
bool relocate(const Program& program, Step& step, int buffer, const Relocation& relocation);

}  // namespace framewell::graph
