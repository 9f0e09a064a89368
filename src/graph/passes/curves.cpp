#include "graph/passes/curves.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace framewell::graph {
namespace {

/// Coefficients, by the powers of an argument and of a bend such as its erf. Empty for other terms.
using Polynomial = std::map<std::pair<int, int>, double>;

Polynomial product_of(const Polynomial& a, const Polynomial& b) {
  Polynomial result;
  for (const auto& [x, first] : a) {
    for (const auto& [y, second] : b) {
      if (x.first + y.first > 3 || x.second + y.second > 1) return {};
      result[{x.first + y.first, x.second + y.second}] += first * second;
    }
  }
  return result;
}

Polynomial polynomial_of(const Expr& expr, const Term& term, const std::vector<Polynomial>& all) {
  if (term.type != DataType::float32) return {};
  if (term.op == Op::literal) return {{{0, 0}, term.number}};
  if (term.args.size() != 2 || all[term.args[0]].empty() || all[term.args[1]].empty()) return {};
  Polynomial first = all[term.args[0]];
  const Term& second = expr.terms[term.args[1]];
  if (term.op == Op::multiply) return product_of(first, all[term.args[1]]);
  if (term.op == Op::add) {
    for (const auto& [powers, coefficient] : all[term.args[1]]) first[powers] += coefficient;
    return first;
  }
  if (second.op != Op::literal) return {};
  if (term.op == Op::divide) return product_of(first, {{{0, 0}, 1 / second.number}});
  if (term.op == Op::power && second.number == 3)
    return product_of(first, product_of(first, first));
  return {};
}

/// Exports have their constants to float32's precision, or to float16's.
bool nearly(const Polynomial& a, const Polynomial& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const auto& x, const auto& y) {
    return x.first == y.first && std::abs(x.second - y.second) < 5e-4 * y.second;
  });
}

bool is_gelu(const Expr& expr, int argument) {
  constexpr double slope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  const Polynomial in_erf{{{1, 0}, 1 / std::numbers::sqrt2}};
  const Polynomial in_tanh{{{1, 0}, slope}, {{3, 0}, slope * 0.044715}};
  std::vector<Polynomial> all;
  for (const Term& term : expr.terms) {
    if (std::ssize(all) == argument) {
      all.push_back({{{1, 0}, 1}});
    } else if (term.op == Op::erf || term.op == Op::tanh) {
      const bool bends = nearly(all[term.args[0]], term.op == Op::erf ? in_erf : in_tanh);
      all.push_back(bends ? Polynomial{{{0, 1}, 1}} : Polynomial());
    } else {
      all.push_back(polynomial_of(expr, term, all));
    }
  }
  return nearly(all.back(), {{{1, 0}, 0.5}, {{1, 1}, 0.5}});
}

}  // namespace

std::optional<std::pair<const Term*, double>> scaled_term(const Expr& expr) {
  double factor = 1;
  for (const Term* term = &expr.result();;) {
    if (term->args.empty()) return std::pair{term, factor};
    if (term->op != Op::multiply && term->op != Op::divide) return {};
    const Term* first = &expr.terms[term->args[0]];
    const Term* second = &expr.terms[term->args[1]];
    if (term->op == Op::multiply && first->op == Op::literal) std::swap(first, second);
    if (second->op != Op::literal) return {};
    factor = term->op == Op::multiply ? factor * second->number : factor / second->number;
    term = first;
  }
}

std::optional<MatMul::Curve> curve_of(const Expr& expr, int argument) {
  if (argument == expr.root()) return MatMul::Curve::none;
  const Term& last = expr.result();
  for (int side = 0; last.op == Op::maximum && side < 2; ++side) {
    const Term& floor = expr.terms[last.args[1 - side]];
    if (last.args[side] == argument && floor.op == Op::literal && floor.number == 0) {
      return MatMul::Curve::relu;
    }
  }
  return is_gelu(expr, argument) ? std::optional(MatMul::Curve::gelu) : std::nullopt;
}

}  // namespace framewell::graph
