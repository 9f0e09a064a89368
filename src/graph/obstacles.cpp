#include "graph/obstacles.hpp"

#include <algorithm>

#include "graph/operators/registry.hpp"
#include "graph/scope.hpp"

namespace framewell::graph {
namespace {

std::unordered_map<std::string, Use> count_readers(const Graph& graph) {
  std::unordered_map<std::string, Use> uses;
  for (const TensorInfo& output : graph.outputs) ++uses[output.name].readers;
  for (const Node& node : graph.nodes) {
    for (const std::string& name : node.inputs) uses[name].readers += name.empty() ? 0 : 1;
  }
  return uses;
}

void try_node(Scope& scope, const Node& node) {
  const Operator* known = find_operator(node.op);
  if (known == nullptr) fail(ErrorCode::unsupported, "the operator is not implemented");
  if (known->screen) known->screen(node);
  const auto is_at_hand = [&](const auto& name) { return name.empty() || scope.defines(name); };
  if (std::all_of(node.inputs.begin(), node.inputs.end(), is_at_hand)) scope.lower(node);
}

}  // namespace

std::vector<Obstacle> find_obstacles(const Graph& graph, std::vector<Shape> inputs) {
  Builder builder(Precision::float16, constant_budget(graph));
  Scope scope(builder, graph, count_readers(graph));
  // Only a refusal counts: that a node cannot take made-up sides says nothing of real ones.
  const auto refusal_of = [](const auto& attempt) -> std::string {
    try {
      attempt();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::unsupported) return error.what();
    }
    return {};
  };
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Shape& shape = inputs[i];
    if (!shape.empty() && shape[0] < 0) shape[0] = 1;
    std::replace(shape.begin(), shape.end(), std::int64_t{-1}, std::int64_t{256});
    const TensorInfo& info = graph.inputs.at(i);
    refusal_of([&] {
      const View view = builder.allocate(info.type, shape, row_major(std::ssize(shape)));
      scope.define(info.name, Builder::value_of(view, info.type));
    });
  }
  std::vector<Obstacle> obstacles;
  for (const Node& node : graph.nodes) {
    const std::string reason = refusal_of([&] { try_node(scope, node); });
    if (!reason.empty()) obstacles.push_back({node.name, node.op, reason});
  }
  return obstacles;
}

}  // namespace framewell::graph
