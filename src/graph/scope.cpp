#include "graph/scope.hpp"

#include "graph/operators/registry.hpp"

namespace framewell::graph {

std::int64_t constant_budget(const Graph& graph) {
  std::int64_t budget = 1 << 24;
  for (const auto& constant : graph.constants) budget += 5 * element_count(constant.second.shape());
  for (const Node& node : graph.nodes) {
    for (const auto& branch : node.branches) budget += constant_budget(*branch.second) - (1 << 24);
  }
  return budget;
}

Scope::Scope(Builder& builder, const Graph& graph, std::unordered_map<std::string, Use> uses)
    : builder_(builder), opset_(graph.opset), uses_(std::move(uses)) {
  for (const auto& [name, tensor] : graph.constants) define(name, builder.constant(tensor));
}

const Value& Scope::at(const std::string& name) const {
  if (!defines(name)) fail(ErrorCode::unsupported, "'{}' is not computed", name);
  return values_.at(name);
}

void Scope::lower(const Node& node) {
  if (node.outputs.empty()) return;
  Call call{builder_, node, opset_, {}, {}};
  for (const std::string& name : node.inputs) {
    call.inputs.push_back(name.empty() ? nullptr : &at(name));
  }
  for (const std::string& name : node.outputs) call.uses.push_back(uses_[name]);
  Values results = all_operators().at(node.op).lower(call);
  for (std::size_t i = 0; i < node.outputs.size(); ++i) {
    if (i < results.size()) {
      results[i].use = call.uses[i];
      define(node.outputs[i], std::move(results[i]));
    } else if (call.uses[i].readers > 0) {
      fail(ErrorCode::unsupported, "its output {} is read", i + 1);
    }
  }
}

}  // namespace framewell::graph
