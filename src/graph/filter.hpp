#pragma once

#include "graph/program.hpp"

namespace framewell::graph {

/// [out, in / groups, height, width], with the padding channels of the step's input and output.
Shape filter_shape(const Step& step);

/// Makes one group of every few, with zeros between their weights.
void join_groups(Conv& conv, std::int64_t count);

/// Gives a convolution its filter: a new constant of its scaled weights, in this order of axes.
void pack_filter(Program& program, Step& step, const AxisOrder& order);

}  // namespace framewell::graph
