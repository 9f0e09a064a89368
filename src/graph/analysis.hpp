#pragma once

#include <string>
#include <vector>

#include "graph/graph.hpp"

/// Questions about a model that need no device. Shapes are given for all inputs, in order.
namespace framewell::graph {

/// Each kind of operator that lowering lacks, once, sorted.
std::vector<std::string> unsupported_operators(const Graph& graph);

/// Throws ErrorCode::unsupported where the model cannot be lowered, and so cannot run on the `cuda`
/// back end; and ErrorCode::invalid_model where a node cannot take the shapes that reach it.
std::vector<Shape> output_shapes(const Graph& graph, const std::vector<Shape>& inputs);

/// For a model whose inputs have an open first axis, and `row` shapes that start with 1: whether it
/// provably treats each row alone and alike, so that rows may be split and batched at will.
bool rows_are_independent(const Graph& graph, const std::vector<Shape>& row);

}  // namespace framewell::graph
