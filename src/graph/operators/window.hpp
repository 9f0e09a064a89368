#pragma once

#include "graph/operators/call.hpp"

namespace framewell::graph {

/// How a window moves along one spatial axis.
struct Sweep {
  std::int64_t size = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t before = 0;
  std::int64_t after = 0;
  std::int64_t steps = 1;  ///< The output's side.

  std::int64_t reach() const { return (size - 1) * dilation + 1; }
};

using Sweeps = std::vector<Sweep>;

/// As the attributes give them, for the node's first input: without `auto_pad` and `steps`.
Sweeps stated_sweeps(const Call& call, const Shape& kernel);
/// With both.
Sweeps fitted_sweeps(const Call& call, const Shape& kernel);
/// "NOTSET", "SAME_UPPER", "SAME_LOWER" or "VALID".
std::string automatic_padding(const Node& node);

Window window_of(const Sweep& height, const Sweep& width);

/// With an axis of side 1 before `axis`.
Value with_axis(Builder& builder, const Value& value, int axis);

}  // namespace framewell::graph
