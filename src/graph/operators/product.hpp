#pragma once

#include "graph/builder.hpp"

namespace framewell::graph {

/// [..., M, K] by [..., K, N], whose leading axes broadcast. Both have two axes or more, and any
/// strides. An operator that calls it has Role::product.
Value multiply(Builder& builder, const Value& left, const Value& right);

}  // namespace framewell::graph
