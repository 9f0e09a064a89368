#include "graph/activation.hpp"

#include <algorithm>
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
      return first + last;
    case Op::divide:
      return expr.terms[term.args.back()].op == Op::literal ? std::optional(first) : std::nullopt;
    default:
      return std::nullopt;
  }
}

}  // namespace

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
