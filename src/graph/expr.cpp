#include "graph/expr.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell::graph {
namespace {

Expr pruned(const Expr& expr, int root) {
  std::vector<bool> needed(expr.terms.size(), false);
  needed[root] = true;
  for (int index = root; index >= 0; --index) {
    if (!needed[index]) continue;
    for (const int arg : expr.terms[index].args) needed[arg] = true;
  }
  Expr result;
  std::vector<int> moved(expr.terms.size());
  for (int index = 0; index <= root; ++index) {
    if (!needed[index]) continue;
    Term term = expr.terms[index];
    for (int& arg : term.args) arg = moved[arg];
    moved[index] = result.add(term);
  }
  return result;
}

}  // namespace

const View* Expr::plain_view() const {
  return terms.size() == 1 && result().op == Op::load ? &result().view : nullptr;
}

int Expr::add(const Term& term) {
  const auto found = std::find(terms.begin(), terms.end(), term);
  if (found != terms.end()) return static_cast<int>(found - terms.begin());
  terms.push_back(term);
  return root();
}

int Expr::add(const Expr& other) {
  std::vector<int> moved;
  for (Term term : other.terms) {
    for (int& arg : term.args) arg = moved[arg];
    moved.push_back(add(term));
  }
  return moved.back();
}

DataType compute_type(DataType type) {
  return type == DataType::float16 ? DataType::float32 : type;
}

Expr load(const View& view, DataType type) {
  return {{Term{.op = Op::load, .type = compute_type(type), .view = view}}};
}

Expr accumulator() { return {{Term{.op = Op::accumulator}}}; }

Expr literal(double value, DataType type) {
  Term term{.type = compute_type(type)};
  if (is_float(type)) {
    term.number = value;
  } else {
    if (!(std::abs(value) < 0x1p63)) {
      fail(ErrorCode::invalid_model, "{} is no value for {}", value, to_string(type));
    }
    term.integer = static_cast<std::int64_t>(value);
  }
  return {{term}};
}

Expr combine(Op op, DataType type, const std::vector<Expr>& args) {
  Expr result;
  Term term{.op = op, .type = compute_type(type)};
  for (const Expr& arg : args) term.args.push_back(result.add(arg));

  // Exporters spell SiLU as x * sigmoid(x), and cuDNN fuses it only as one operation.
  for (int side = 0; op == Op::multiply && side < 2; ++side) {
    const Term& factor = result.terms[term.args[side]];
    if (factor.op == Op::sigmoid && factor.args[0] == term.args[1 - side]) {
      return pruned(result, result.add({.op = Op::silu, .type = term.type, .args = factor.args}));
    }
  }
  result.add(term);
  return result;
}

Expr substitute(const Expr& expr, int index, const Expr& replacement) {
  Expr result;
  std::vector<int> moved;
  for (Term term : expr.terms) {
    for (int& arg : term.args) arg = moved[arg];
    moved.push_back(std::ssize(moved) == index ? result.add(replacement) : result.add(term));
  }
  return pruned(result, moved.back());
}

std::vector<int> users_of(const Expr& expr, int index) {
  std::vector<int> users;
  for (int user = index + 1; user <= expr.root(); ++user) {
    for (const int arg : expr.terms[user].args) {
      if (arg == index) users.push_back(user);
    }
  }
  return users;
}

}  // namespace framewell::graph
