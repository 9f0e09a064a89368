#pragma once

#include "graph/operators/call.hpp"

namespace framewell::graph {

/// From `first` to the last.
std::vector<int> axes_from(int first, int rank);

/// Keeps the reduced axes, with a side of 1.
Value mean(const Call& call, const Value& x, const std::vector<int>& axes);

Value softmax(const Call& call, const Value& x, const std::vector<int>& axes);

}  // namespace framewell::graph
