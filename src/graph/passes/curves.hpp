#pragma once

#include "graph/program.hpp"

namespace framewell::graph {

/// Which curve of the term at `argument` the expression is, however its factors are arranged. GELU
/// may be by erf or by tanh.
std::optional<MatMul::Curve> curve_of(const Expr& expr, int argument);

}  // namespace framewell::graph
