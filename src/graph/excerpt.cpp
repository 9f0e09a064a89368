#include "graph/excerpt.hpp"

#include <algorithm>
#include <set>

#include "graph/operators/registry.hpp"

namespace framewell::graph {

std::vector<std::size_t> working_nodes(const Graph& graph) {
  std::set<std::string> varying;
  for (const TensorInfo& input : graph.inputs) varying.insert(input.name);
  const auto varies = [&](const std::string& name) { return varying.contains(name); };

  std::vector<std::size_t> working;
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    const Operator* op = find_operator(node.op);
    if (op != nullptr && op->role == Role::shape_only) continue;
    // The second input of CastLike lends only its type.
    const auto end =
        node.op == "CastLike" ? node.inputs.begin() + !node.inputs.empty() : node.inputs.end();
    if (std::none_of(node.inputs.begin(), end, varies)) continue;
    working.push_back(index);
    varying.insert(node.outputs.begin(), node.outputs.end());
    varying.erase("");
  }
  return working;
}

Graph excerpt(const Graph& graph, const NamedTensors& given, std::vector<TensorInfo> outputs) {
  Graph part{.path = graph.path, .opset = graph.opset, .outputs = std::move(outputs)};
  std::set<std::string> read;
  for (const TensorInfo& output : part.outputs) read.insert(output.name);
  const auto is_needed = [&](const std::string& name) {
    return !name.empty() && read.contains(name) && !given.contains(name);
  };
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (std::ranges::none_of(node->outputs, is_needed)) continue;
    read.insert(node->inputs.begin(), node->inputs.end());
    for (std::string& name : part.nodes.emplace_back(*node).outputs) {
      if (given.contains(name)) name += " (unused)";
    }
  }
  std::ranges::reverse(part.nodes);

  for (const std::string& name : read) {
    if (const auto input = given.find(name); input != given.end()) {
      part.inputs.push_back({name, input->second.type(), input->second.shape()});
    } else if (const auto constant = graph.constants.find(name);
               constant != graph.constants.end()) {
      part.constants.insert(*constant);
    }
  }
  return part;
}

}  // namespace framewell::graph
