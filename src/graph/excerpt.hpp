#pragma once

#include <string>
#include <vector>

#include "graph/graph.hpp"

namespace framewell::graph {

/// The indices of the nodes whose results depend on the inputs' values, and not just their shapes.
std::vector<std::size_t> working_nodes(const Graph& graph);

/// What computes `outputs`, back as far as the tensors in `given`. Those of them that it reads are
/// its inputs. They must include the graph's own, where it reaches those.
Graph excerpt(const Graph& graph, const NamedTensors& given, std::vector<TensorInfo> outputs);

}  // namespace framewell::graph
