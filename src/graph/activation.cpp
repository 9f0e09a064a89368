#include "graph/activation.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace framewell::graph {
namespace {

/// The power of the inputs that the term grows with, or nothing for a term that does not qualify.
std::optional<int> growth(const Program& program, const Expr& expr, const Term& term,
                          const std::vector<int>& earlier) {
  const int first = term.args.empty() ? 0 : earlier[term.args.front()];
  const int last = term.args.empty() ? 0 : earlier[term.args.back()];
  switch (term.op) {
    case Op::load: {
      const Buffer& buffer = program.buffer(term.view);
      if (buffer.in_arena())
        return buffer.type == DataType::float16 ? std::optional(1) : std::nullopt;
      return footprint(sliced(term.view, 1, 0, 1)) == 1 ? std::optional(0) : std::nullopt;
    }
    case Op::literal:
    case Op::less:
    case Op::erf:
    case Op::sigmoid:
    case Op::tanh:
      return 0;
    case Op::minimum:  // After a maximum, it is a clamp.
      return last == 0 && expr.terms[term.args.front()].op == Op::maximum ? 0
                                                                          : std::max(first, last);
    case Op::add:
    case Op::subtract:
    case Op::maximum:
    case Op::silu:
    case Op::softplus:
      return std::max(first, last);
    case Op::select:
      return std::max(earlier[term.args[1]], last);
    case Op::multiply:
      for (const int arg : term.args) {
        const Term& factor = expr.terms[arg];
        if (factor.op == Op::literal && is_tiny_scale(factor.number)) return std::nullopt;
      }
      return first + last;
    case Op::divide: {
      const Term& divisor = expr.terms[term.args.back()];
      const bool mild = divisor.op == Op::literal && !is_tiny_scale(1 / divisor.number);
      return mild ? std::optional(first) : std::nullopt;
    }
    default:
      return std::nullopt;
  }
}

}  // namespace

bool is_tiny_scale(double factor) { return factor != 0 && std::abs(factor) < 1.0 / 512; }

bool is_activation(const Program& program, const Expr& expr) {
  std::vector<int> powers;
  for (const Term& term : expr.terms) {
    const std::optional<int> power = growth(program, expr, term, powers);
    if (!power || *power > 1) return false;
    powers.push_back(*power);
  }
  return true;
}

}  // namespace framewell::graph
