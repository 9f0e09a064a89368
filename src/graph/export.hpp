#pragma once

#include <string>

#include "graph/graph.hpp"

namespace framewell::graph {

enum class OutputTypes { declared, inferred };

/// The bytes of an ONNX file, for a graph of ONNX's own operators.
std::string export_onnx(const Graph& graph, OutputTypes output_types = OutputTypes::declared);

}  // namespace framewell::graph
