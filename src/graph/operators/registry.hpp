#pragma once

#include <functional>
#include <map>
#include <string>

#include "graph/operators/call.hpp"

namespace framewell::graph {

/// What an operator does with its inputs, as far as choosing their storage goes.
enum class Role {
  elementwise,
  keeps_axes,  ///< Passes values on, with each axis in its place.
  moves_axes,
  convolution,
  product,
  shape_only,
  other,
};

struct Operator {
  Role role = Role::other;
  std::function<Values(Call&)> lower;
  /// If set, throws what `lower` would for the attributes alone, which needs no shapes.
  std::function<void(const Node&)> screen;
};

using Operators = std::map<std::string, Operator>;

const Operators& all_operators();
/// Null for one that lowering lacks.
const Operator* find_operator(const std::string& name);

/// For operators that have one result.
using Formula = std::function<Value(const Call&)>;
Operators with_role(Role role, const std::map<std::string, Formula>& formulas);

Operators branching_operators();
Operators conversion_operators();
Operators convolution_operators();
Operators einsum_operators();
Operators elementwise_operators();
Operators generator_operators();
Operators indexing_operators();
Operators joining_operators();
Operators normalization_operators();
Operators pooling_operators();
Operators product_operators();
Operators recurrent_operators();
Operators reduction_operators();
Operators reshaping_operators();
Operators resize_operators();
Operators sampling_operators();
Operators scattering_operators();
Operators shuffling_operators();
Operators statistic_operators();

}  // namespace framewell::graph
