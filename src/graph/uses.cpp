#include "graph/uses.hpp"

#include "graph/operators/registry.hpp"

namespace framewell::graph {

std::unordered_map<std::string, Use> find_uses(const Graph& graph,
                                               const std::set<std::string>& precise) {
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
    bool all_narrow = true;
    for (const std::string& name : node->outputs) {
      Use& use = uses[name];
      onward.precise |= use.precise;
      use.precise |= precise.contains(node->name);
      onward.readers += use.readers;
      onward.convolution |= use.convolution;
      onward.output |= use.output;
      all_narrow &= use.tensor_cores || use.readers == 0;
    }
    if (role == Role::shape_only || onward.readers == 0) continue;

    const bool keeps_axes = role == Role::keeps_axes;
    const bool moves = keeps_axes || role == Role::moves_axes;
    const bool narrow = role == Role::convolution || role == Role::product || (moves && all_narrow);
    const bool takes_part = node->op == "Slice" || node->op == "Gather" || node->op == "Split";
    for (const std::string& name : node->inputs) {
      if (name.empty()) continue;
      Use& use = uses[name];
      ++use.readers;
      use.precise |= precise.contains(node->name) || (moves && onward.precise);
      use.only_elementwise &= role == Role::elementwise;
      use.convolution |= role == Role::convolution || (keeps_axes && onward.convolution);
      use.output |= node->op == "Identity" && onward.output;
      // A reader of one part cannot vouch for the range of the rest.
      use.wholly_narrowed |= narrow && !takes_part;
      use.tensor_cores = use.wholly_narrowed || (narrow && (use.readers == 1 || use.tensor_cores));
    }
  }
  return uses;
}

}  // namespace framewell::graph
