#pragma once

#include <map>
#include <span>
#include <vector>

#include "cuda/backend/workshop.hpp"
#include "graph/branches.hpp"

namespace framewell::cuda {

/// Several ways to run a step at one count of items, of which tuning keeps the fastest.
struct Contest {
  std::string key;  ///< Equal for equal layers.
  int items = 1;
  std::size_t step = 0;
  std::map<std::string, Operation> entrants;  ///< By a name that the cache can keep.
};

struct Operations {
  std::vector<Operation> entries;
  std::map<int, std::vector<Operation>> buckets;  ///< By count of items; one for each step.
  std::vector<graph::Turn> turns;                 ///< One for each step.
  std::vector<Contest> contests;                  ///< Until tuning has decided them.

  /// Enough for the steps that may run at once, and for any one entrant.
  std::int64_t workspace_bytes() const;
  /// Gives each lane a part of the workspace to itself.
  void divide_workspace();
};

/// Decides what may run each step, and builds those plans on all cores. The program gains the
/// filters and extra steps that they need.
Operations plan_operations(const Gpu& gpu, Workshop& workshop, graph::Program& program,
                           std::span<const int> buckets, const Log& log);

}  // namespace framewell::cuda
