#pragma once

#include "graph/program.hpp"

namespace framewell::graph {

/// In the view's row-major order.
std::vector<float> constant_values(const Program& program, const View& view);

/// Whether it loads floats from a constant that varies along no axis but the second.
bool is_channel_constant(const Program& program, const Term& term);
/// Of such a view.
std::vector<float> channel_values(const Program& program, const View& view);

/// A view of a new constant, which is uploaded as `type`.
View add_constant(Program& program, DataType type, const std::vector<float>& values, Shape shape,
                  Shape strides);

/// Whether its right side is one constant matrix.
bool has_weights(const Program& program, const MatMul& product);

/// The weights' own order in memory, so that copying them is not a transposition too.
AxisOrder weight_order(const View& weights);

}  // namespace framewell::graph
