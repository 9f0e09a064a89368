#include "engine/check/comparison.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "backend/onnxruntime_session.hpp"
#include "core/os.hpp"
#include "graph/excerpt.hpp"

namespace framewell {
namespace {

/// The tensors that cross the edge of some working nodes.
struct Border {
  std::vector<TensorInfo> entering;
  std::vector<TensorInfo> leaving;
};

Border border_of(const graph::Graph& graph, const NodeList& inside) {
  std::set<std::string> read_inside;
  std::set<std::string> read_outside;
  for (const TensorInfo& output : graph.outputs) read_outside.insert(output.name);
  const NodeList working = graph::working_nodes(graph);
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    // Nodes that work out shapes go with whoever needs them.
    const bool outside =
        std::ranges::binary_search(working, index) && !std::ranges::binary_search(inside, index);
    const std::vector<std::string>& inputs = graph.nodes[index].inputs;
    (outside ? read_outside : read_inside).insert(inputs.begin(), inputs.end());
  }
  Border border;
  for (const std::size_t index : working) {
    const bool within = std::ranges::binary_search(inside, index);
    for (const std::string& name : graph.nodes[index].outputs) {
      if (name.empty() || !(within ? read_outside : read_inside).contains(name)) continue;
      (within ? border.leaving : border.entering).push_back({.name = name});
    }
  }
  return border;
}

}  // namespace

Comparison::Comparison(const graph::Graph& graph, NamedTensors inputs, const HeadSpec& head,
                       Run tested)
    : graph_(graph),
      inputs_(std::move(inputs)),
      head_(head),
      tested_(std::move(tested)),
      expected_(reference(inputs_, graph.outputs)) {}

NamedTensors Comparison::reference(const NamedTensors& given,
                                   const std::vector<TensorInfo>& wanted) const {
  NamedTensors values = given;
  std::vector<TensorInfo> missing = wanted;
  std::erase_if(missing, [&](const TensorInfo& each) { return given.contains(each.name); });
  if (missing.empty()) return values;

  const onnxruntime::Session session(excerpt(graph_, given, missing),
                                     {.threads = os::core_count(), .rewrite = false});
  std::vector<Tensor> inputs;
  for (const std::string& name : session.input_names()) inputs.push_back(given.at(name));
  const std::vector<Tensor> outputs = session.run(inputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) values[session.output_names()[i]] = outputs[i];
  return values;
}

std::vector<OutputDifference> Comparison::output_errors() const {
  return compare_outputs(graph_.outputs, tested_(graph_, inputs_), expected_, head_);
}

Comparison::Trial Comparison::trial(const NodeList& nodes) const {
  auto [entering, leaving] = border_of(graph_, nodes);
  if (leaving.empty()) return {};
  entering.insert(entering.end(), leaving.begin(), leaving.end());
  const NamedTensors right = reference(inputs_, entering);
  NamedTensors given = right;
  for (TensorInfo& each : leaving) {
    each.type = right.at(each.name).type();
    given.erase(each.name);
  }

  NamedTensors got = tested_(excerpt(graph_, given, leaving), given);
  const double error = largest_error(compare_outputs(leaving, got, right));
  const auto misshapen = [&](const auto& each) {
    return each.second.shape() != right.at(each.first).shape();
  };
  if (std::ranges::any_of(got, misshapen)) return {error, error};
  got.insert(inputs_.begin(), inputs_.end());
  try {
    const NamedTensors outputs = reference(got, graph_.outputs);
    return {error, largest_error(compare_outputs(graph_.outputs, outputs, expected_, head_))};
  } catch (const Error& refusal) {
    // It took its own values, so it is these that are wrong, as an index out of range is.
    if (refusal.code() != ErrorCode::invalid_argument) throw;
    return {error, std::numeric_limits<double>::infinity()};
  }
}

}  // namespace framewell
