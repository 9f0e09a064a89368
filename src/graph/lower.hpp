#pragma once

#include <set>
#include <string>
#include <vector>

#include "graph/graph.hpp"
#include "graph/program.hpp"

namespace framewell::graph {

/// Works out every shape, folds constants and fuses elementwise chains, in one walk of the graph.
/// Throws as analysis.hpp's output_shapes does. The nodes named in `precise` take and give float32
/// whatever the precision, with conversions where they meet the others.
Program lower(const Graph& graph, const std::vector<Shape>& inputs, Precision precision,
              const std::set<std::string>& precise = {});

/// The same, for programs that will not be run, without the limit on a tensor's size.
Program lower_at_any_size(const Graph& graph, const std::vector<Shape>& inputs, Precision precision,
                          const std::set<std::string>& precise = {});

/// Drops unread steps, fuses what follows each convolution or product into it, joins the steps of
/// norms, softmaxes and attention, and lets producers write straight into concatenations and
/// outputs.
void optimize(Program& program);

}  // namespace framewell::graph
