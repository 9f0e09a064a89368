#pragma once

#include "graph/operators/window.hpp"

namespace framewell::graph {

struct Filter {
  Value weights;  ///< [out, in / groups, ...]
  std::optional<Value> bias;
  std::int64_t groups = 1;
};

/// Along 1 to 3 axes. The shapes must fit one another.
Value convolved(const Call& call, const Value& x, Filter filter, const Sweeps& sweeps);

/// The node's third input, if it has one.
std::optional<Value> bias_for(const Call& call, std::int64_t channels);

}  // namespace framewell::graph
