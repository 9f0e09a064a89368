#pragma once

#include "graph/program.hpp"

namespace framewell::graph {

/// For an expression that only scales a term with no arguments: that term, and the factor.
std::optional<std::pair<const Term*, double>> scaled_term(const Expr& expr);

/// Which curve of the term at `argument` the expression is, however its factors are arranged. GELU
/// may be by erf or by tanh.
std::optional<MatMul::Curve> curve_of(const Expr& expr, int argument);

}  // namespace framewell::graph
