#pragma once

#include "graph/graph.hpp"

namespace framewell::graph {

struct Import {
  Graph graph;
  /// Of the very bytes that were read, with those of external weights. It is no part of the graph,
  /// whose copies get edited.
  std::string fingerprint;
};

/// See import_onnx.
Import import_with_fingerprint(const std::filesystem::path& path);

}  // namespace framewell::graph
