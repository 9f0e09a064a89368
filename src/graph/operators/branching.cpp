#include "graph/analysis.hpp"
#include "graph/operators/registry.hpp"
#include "graph/scope.hpp"

namespace framewell::graph {
namespace {

/// Exporters ask about ranks and sides, which are known here, so only one branch is lowered.
Values take_branch(Call& call) {
  const Shape condition = call.integers(0, "condition");
  require(condition.size() == 1, "its condition has {} values", condition.size());
  const std::string name = condition[0] != 0 ? "then_branch" : "else_branch";
  require(call.node.branches.contains(name), "it has no {}", name);
  const Graph& branch = *call.node.branches.at(name);
  if (const auto missing = unsupported_operators(branch); !missing.empty()) {
    fail(ErrorCode::unsupported, "its {} needs the operator {}", name, missing.front());
  }
  require(branch.outputs.size() == call.node.outputs.size(), "its {} has {} outputs", name,
          branch.outputs.size());

  Scope scope(call.builder, branch, find_uses(branch));
  for (std::size_t i = 1; i < call.inputs.size(); ++i) {
    if (!scope.defines(call.node.inputs[i])) scope.define(call.node.inputs[i], call.input(i));
  }
  for (const Node& node : branch.nodes) {
    try {
      scope.lower(node);
    } catch (const Error& error) {
      fail(error.code(), "{} '{}': {}", node.op, node.name, error.what());
    }
  }
  Values results;
  for (const TensorInfo& output : branch.outputs) results.push_back(scope.at(output.name));
  return results;
}

}  // namespace

Operators branching_operators() { return {{"If", {Role::other, take_branch}}}; }

}  // namespace framewell::graph
