#pragma once

#include "graph/program.hpp"

namespace framewell::graph {

/// Whether an expression over [N,C,H,W] is what usually follows a convolution: scales and shifts
/// for each channel, a residual, and a curve that grows no faster than its argument. Its result
/// then suits float16 as well as the convolution's own does.
bool is_activation(const Program& program, const Expr& expr);

/// Whether it would take usual values to where float16 has few digits or none. Unlike an overflow,
/// nothing would notice that.
bool is_tiny_scale(double factor);

}  // namespace framewell::graph
