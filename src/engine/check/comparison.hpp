#pragma once

#include <functional>

#include "engine/check/difference.hpp"
#include "graph/graph.hpp"

namespace framewell {

/// Indices into a graph's nodes, rising.
using NodeList = std::vector<std::size_t>;

/// One model on one input, run by ONNX Runtime and by what is under test, in any mixture.
class Comparison {
 public:
  /// Takes the graph's inputs from among the tensors, and returns its outputs.
  using Run = std::function<NamedTensors(const graph::Graph&, const NamedTensors&)>;

  struct Trial {
    double error = 0;         ///< Of what the nodes give.
    double output_error = 0;  ///< Of the model's outputs.
  };

  Comparison(const graph::Graph& graph, NamedTensors inputs, const HeadSpec& head, Run tested);

  const graph::Graph& graph() const { return graph_; }
  /// With the whole model under test.
  std::vector<OutputDifference> output_errors() const;
  /// With only these nodes under test. ONNX Runtime gives them their inputs, and carries their
  /// results on to the model's outputs. So they fuse as they do in the whole model, and a
  /// difference counts by what it does in the end, not by the size of the tensor that it is in.
  Trial trial(const NodeList& nodes) const;

 private:
  NamedTensors reference(const NamedTensors& given, const std::vector<TensorInfo>& wanted) const;

  const graph::Graph& graph_;
  NamedTensors inputs_;
  HeadSpec head_;
  Run tested_;
  NamedTensors expected_;
};

}  // namespace framewell
