#pragma once

#include "graph/graph.hpp"

namespace framewell::graph {

/// Puts each node after those that it reads, and otherwise keeps the exporter's order. Throws for
/// a cycle, and for a value that is defined twice or never.
void order_nodes(Graph& graph);

}  // namespace framewell::graph
