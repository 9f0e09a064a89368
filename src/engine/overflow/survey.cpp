#include "engine/overflow/survey.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/elements.hpp"
#include "graph/excerpt.hpp"
#include "graph/onnx_types.hpp"
#include "graph/operators/registry.hpp"

namespace framewell {
namespace {

/// Masks are written as minus this, or less.
constexpr float vast = 1e9F;

/// Adds nodes to a graph, under names that no exporter gives.
class Appendix {
 public:
  explicit Appendix(graph::Graph& graph) : graph_(graph) {}

  std::string node(const std::string& op, std::vector<std::string> inputs,
                   std::map<std::string, graph::Attribute> attributes = {}) {
    std::string name = next_name();
    graph_.nodes.push_back({.op = op,
                            .name = name,
                            .inputs = std::move(inputs),
                            .outputs = {name},
                            .attributes = std::move(attributes)});
    return name;
  }

  std::string constant(const Tensor& tensor) {
    return graph_.constants.emplace(next_name(), tensor).first->first;
  }
  std::string number(float value) {
    return constant(tensor_of<float>(DataType::float32, {}, {value}));
  }
  std::string shape(const Shape& sides) {
    return constant(tensor_of(DataType::int64, {std::ssize(sides)}, sides));
  }

  /// Of shape [1,1].
  std::string extent_of(const std::string& tensor, float limit) {
    const auto code = [&](Extent extent) { return number(static_cast<float>(extent)); };
    const std::string x = node("Cast", {tensor}, {{"to", graph::onnx_type_codes[0]}});
    const auto up_to = [&](float most, Extent extent, const std::string& otherwise) {
      return node("Where", {node("LessOrEqual", {x, number(most)}), code(extent), otherwise});
    };
    // A NaN fails every comparison.
    std::string extent =
        up_to(std::numeric_limits<float>::max(), Extent::outlandish, code(Extent::undefined));
    extent = up_to(vast, Extent::too_large, extent);
    extent = up_to(limit, Extent::fits, extent);
    extent = up_to(-limit, Extent::too_large, extent);
    extent = up_to(-vast, Extent::masked, extent);
    return node("Reshape", {node("ReduceMax", {extent}), shape({1, 1})});
  }

 private:
  std::string next_name() { return fmt::format("\nsurvey {}", names_++); }

  graph::Graph& graph_;
  int names_ = 0;
};

/// The inputs and what the working nodes give, less the optional results that nothing reads.
std::vector<std::string> varying_tensors(const graph::Graph& graph) {
  std::set<std::string> read;
  for (const TensorInfo& output : graph.outputs) read.insert(output.name);
  for (const graph::Node& node : graph.nodes) read.insert(node.inputs.begin(), node.inputs.end());
  std::vector<std::string> names;
  names.reserve(graph.inputs.size());
  for (const TensorInfo& input : graph.inputs) names.push_back(input.name);
  for (const std::size_t index : working_nodes(graph)) {
    for (const std::string& name : graph.nodes[index].outputs) {
      if (!name.empty() && read.contains(name)) names.push_back(name);
    }
  }
  return names;
}

/// Other nodes' constants are float32 anyway.
bool has_large_weights(const graph::Graph& graph, const graph::Node& node, float limit) {
  const graph::Role role = graph::find_operator(node.op)->role;
  if (role != graph::Role::convolution && role != graph::Role::product) return false;
  return std::ranges::any_of(node.inputs, [&](const std::string& name) {
    const auto weights = graph.constants.find(name);
    return weights != graph.constants.end() &&
           std::ranges::any_of(elements_of<float>(weights->second),
                               [&](float weight) { return std::abs(weight) > limit; });
  });
}

}  // namespace

std::set<std::string> Extents::between(Extent least, Extent most) const {
  std::set<std::string> names;
  for (const auto& [name, extent] : nodes) {
    if (extent >= least && extent <= most) names.insert(name);
  }
  return names;
}

Survey::Survey(Backend& backend, const Compilation& compilation, float limit)
    : graph_(compilation.graph), tensors_(varying_tensors(*graph_)) {
  const auto surveyed = std::make_shared<graph::Graph>(*graph_);
  Appendix appendix(*surveyed);
  std::vector<std::string> extents;
  extents.reserve(tensors_.size());
  for (const std::string& name : tensors_) extents.push_back(appendix.extent_of(name, limit));
  // Where an item is several frames, each has its row of the output.
  const std::int64_t rows = compilation.vision ? compilation.inputs[0][0] : 1;
  const std::string all = appendix.node("Concat", extents, {{"axis", std::int64_t{1}}});
  surveyed->outputs = {{.name = appendix.node("Expand", {all, appendix.shape({rows, 1})})}};

  Compilation once{.name = compilation.name,
                   .graph = surveyed,
                   .inputs = compilation.inputs,
                   .vision = compilation.vision,
                   .buckets = {1},
                   .slots = 1,
                   .precision = Precision::float32,
                   .cuda_graphs = false,
                   .cache = compilation.cache};
  if (once.vision) once.vision->head = {};
  executable_ = backend.compile(once);

  for (const std::size_t index : working_nodes(*graph_)) {
    const graph::Node& node = graph_->nodes[index];
    if (has_large_weights(*graph_, node, limit)) of_weights_.nodes[node.name] = Extent::too_large;
  }
}

Extents Survey::read(const Result& result) const {
  const std::span<const float> codes = result.outputs.begin()->second.floats();
  std::map<std::string, Extent> tensors;
  for (std::size_t i = 0; i < tensors_.size(); ++i) {
    tensors[tensors_[i]] = static_cast<Extent>(static_cast<int>(codes[i]));
  }
  Extents extents = of_weights_;
  for (const TensorInfo& input : graph_->inputs) {
    extents.inputs = std::max(extents.inputs, tensors[input.name]);
  }
  for (const std::size_t index : working_nodes(*graph_)) {
    const graph::Node& node = graph_->nodes[index];
    Extent& worst = extents.nodes[node.name];
    for (const std::string& name : node.inputs) worst = std::max(worst, tensors[name]);
    for (const std::string& name : node.outputs) worst = std::max(worst, tensors[name]);
  }
  return extents;
}

}  // namespace framewell
