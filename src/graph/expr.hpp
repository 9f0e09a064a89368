#pragma once

#include <cstdint>
#include <vector>

#include "graph/view.hpp"

namespace framewell::graph {

enum class Op {
  literal,
  load,
  /// A load whose view has a further axis for each argument, which is the index along it. A
  /// negative index counts from the end, and one out of range is clamped.
  lookup,
  /// In an epilogue: what the convolution summed.
  accumulator,

  cast,
  negate,
  abs,
  floor,
  ceil,
  round,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  asinh,
  acosh,
  atanh,
  expm1,
  tanh,
  erf,
  sigmoid,
  silu,
  softplus,

  add,
  subtract,
  multiply,
  divide,
  remainder,  ///< With the dividend's sign.
  power,
  minimum,
  maximum,

  equal,
  less,
  less_or_equal,
  select,
};

struct Term {
  Op op = Op::literal;
  DataType type = DataType::float32;  ///< Never float16, which is only a way to store float32.
  std::vector<int> args;              ///< Earlier terms.
  View view;
  double number = 0;         ///< Of a floating literal.
  std::int64_t integer = 0;  ///< Of any other.

  bool reads() const { return op == Op::load || op == Op::lookup; }
  bool operator==(const Term&) const = default;
};

/// What to compute for each element, within one kernel. The last term is the result, equal terms
/// are shared, and all loads have the result's shape.
struct Expr {
  std::vector<Term> terms;

  const Term& result() const { return terms.back(); }
  int root() const { return static_cast<int>(terms.size()) - 1; }
  /// The view, if the expression is nothing but a load of it.
  const View* plain_view() const;

  /// These return the index of the term, or of the other's result.
  int add(const Term& term);
  int add(const Expr& other);
};

DataType compute_type(DataType type);

Expr load(const View& view, DataType type);
Expr accumulator();
Expr literal(double value, DataType type);
Expr combine(Op op, DataType type, const std::vector<Expr>& args);

/// With the term at `index` replaced, and without the terms that only it needed.
Expr substitute(const Expr& expr, int index, const Expr& replacement);

/// The terms that have `index` as an argument.
std::vector<int> users_of(const Expr& expr, int index);

}  // namespace framewell::graph
