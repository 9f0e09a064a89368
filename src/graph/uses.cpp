#include "graph/uses.hpp"

#include "graph/operators/registry.hpp"

namespace framewell::graph {

std::unordered_map<std::string, Use> find_uses(const Graph& graph) {
  std::unordered_map<std::string, Use> uses;
  for (const TensorInfo& output : graph.outputs) {
    Use& use = uses[output.name];
    ++use.readers;
    use.only_elementwise = false;
    use.output = true;
  }
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const Role role = find_operator(node->op)->role;
    Use onward;
    for (const std::string& name : node->outputs) {
      onward.readers += uses[name].readers;
      onward.tensor_cores |= uses[name].tensor_cores;
      onward.convolution |= uses[name].convolution;
      onward.output |= uses[name].output;
    }
    if (role == Role::shape_only || onward.readers == 0) continue;

    const bool keeps_axes = role == Role::keeps_axes;
    const bool moves = keeps_axes || role == Role::moves_axes;
    for (const std::string& name : node->inputs) {
      if (name.empty()) continue;
      Use& use = uses[name];
      ++use.readers;
      use.only_elementwise &= role == Role::elementwise;
      use.convolution |= role == Role::convolution || (keeps_axes && onward.convolution);
      use.tensor_cores |=
          use.convolution || role == Role::product || (moves && onward.tensor_cores);
      use.output |= node->op == "Identity" && onward.output;
    }
  }
  return uses;
}

}  // namespace framewell::graph
