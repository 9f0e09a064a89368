#pragma once

#include <cstdint>
#include <vector>

#include "graph/program.hpp"

namespace framewell::graph {

/// Where each buffer lies in one arena. Buffers that are never needed at once share bytes.
struct MemoryPlan {
  std::vector<std::int64_t> offsets;  ///< By buffer, aligned to 256; -1 where it has no place.
  std::int64_t bytes = 0;
};

/// For steps that run as `find_branches` allows, on up to `items` items.
MemoryPlan plan_memory(const Program& program, int items);

}  // namespace framewell::graph
