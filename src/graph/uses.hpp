#pragma once

#include <set>
#include <string>
#include <unordered_map>

#include "graph/graph.hpp"

namespace framewell::graph {

/// What becomes of a value, which decides whether and how it is stored.
struct Use {
  int readers = 0;
  bool only_elementwise = true;
  /// All of it reaches a convolution or matrix product unchanged, so float16 loses nothing more.
  bool tensor_cores = false;
  bool convolution = false;  ///< It reaches one with its axes unchanged too.
  bool output = false;
  bool wholly_narrowed = false;  ///< One reader alone takes all of it to tensor cores.
  bool precise = false;          ///< It comes from, or reaches unchanged, a node that is float32.
};

std::unordered_map<std::string, Use> find_uses(const Graph& graph,
                                               const std::set<std::string>& precise = {});

}  // namespace framewell::graph
