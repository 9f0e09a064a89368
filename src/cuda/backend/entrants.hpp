#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "cuda/ops/plan.hpp"
#include "cuda/ops/tiled/tiling.hpp"

namespace framewell::cuda {

/// The ways to run one convolution. Each has a name, by which the cache keeps a contest's winner.
struct Entrants {
  std::string key;  ///< Equal for equal layers.
  /// Those worth timing for each bucket. Slow.
  std::function<std::map<int, std::vector<std::string>>(std::span<const int> buckets)> shortlists;
  /// Nothing for a name that is not one of them.
  std::function<std::optional<Recipe>(const std::string& name, int items)> recipe;
};

/// Whether a kernel of our own runs this many items of a convolution on tensor cores.
bool can_be_tiled(const graph::Program& program, const graph::Step& step, int items,
                  const tiled::Hardware& hardware);

/// These two pack the step's filter, and refer to the program and the step from then on.
Entrants tensor_core_entrants(graph::Program& program, graph::Step& step, int most_items,
                              const tiled::Hardware& hardware);
Entrants plain_entrants(graph::Program& program, graph::Step& step, int capability);

}  // namespace framewell::cuda
