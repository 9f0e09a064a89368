#pragma once

#include <string>
#include <vector>

#include "graph/graph.hpp"

namespace framewell::graph {

struct Obstacle {
  std::string node;
  std::string op;
  std::string reason;
};

/// Every node that lowering refuses, in order. Open sides of the inputs are made up. Nothing is
/// known of the shapes behind an obstacle, so only operators and attributes are judged there.
std::vector<Obstacle> find_obstacles(const Graph& graph, std::vector<Shape> inputs);

}  // namespace framewell::graph
