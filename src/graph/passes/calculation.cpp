#include "graph/passes/calculation.hpp"

#include <algorithm>

#include "core/shape.hpp"

namespace framewell::graph {
namespace {

/// Axes along which both of two views are evenly spaced, as a digit of an offset in the first.
struct Digit {
  std::int64_t size = 1;
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::int64_t low = 0;
  std::int64_t high = 0;
};

std::optional<std::vector<Digit>> digits_of(const View& from, const View& to) {
  std::vector<Digit> digits;
  for (const int axis : order_of(from)) {
    const Digit digit{from.shape[axis], from.strides[axis], to.strides[axis]};
    if (digit.size == 1) continue;
    if (digit.size == 0 || digit.from <= 0) return {};
    if (!digits.empty() && digits.back().from < digit.from * digit.size) return {};
    if (!digits.empty() && digits.back().from == digit.from * digit.size &&
        digits.back().to == digit.to * digit.size) {
      digits.back() = {digits.back().size * digit.size, digit.from, digit.to};
    } else {
      digits.push_back(digit);
    }
  }
  return digits;
}

/// Gives the leading axes of a view other sides, by broadcasting or by taking the first element.
void fit_sides(View& view, const Shape& shape) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (view.shape[axis] != shape[axis]) view.strides[axis] = 0;
    view.shape[axis] = shape[axis];
  }
}

void fit_sides(Expr& expr, const Shape& shape) {
  for (Term& term : expr.terms) {
    if (term.reads()) fit_sides(term.view, shape);
  }
}

}  // namespace

std::optional<View> translated(const View& view, const View& from, const View& to) {
  auto digits = digits_of(from, to);
  if (!digits || view.buffer != from.buffer || view.offset < from.offset) return {};
  bool possible = true;
  // Moves `steps` times by `distance`, which must never carry from one digit into the next.
  const auto move = [&](std::int64_t distance, std::int64_t steps) {
    std::int64_t moved = 0;
    for (Digit& digit : *digits) {
      const std::int64_t count = distance / digit.from;
      distance %= digit.from;
      (count < 0 ? digit.low : digit.high) += count * steps;
      moved += count * digit.to;
    }
    possible = possible && distance == 0;
    return moved;
  };
  View result{to.buffer, to.offset + move(view.offset - from.offset, 1), view.shape, {}};
  for (Digit& digit : *digits) digit.low = digit.high;
  for (int axis = 0; axis < view.rank(); ++axis) {
    const std::int64_t side = view.shape[axis];
    result.strides.push_back(side > 1 ? move(view.strides[axis], side - 1) : 0);
  }
  for (const Digit& digit : *digits) possible &= digit.low >= 0 && digit.high < digit.size;
  result.shape.insert(result.shape.end(), to.shape.begin() + from.rank(), to.shape.end());
  result.strides.insert(result.strides.end(), to.strides.begin() + from.rank(), to.strides.end());
  return possible ? std::optional(result) : std::nullopt;
}

std::optional<Expr> translated(const View& view, const View& output, Expr expr) {
  if (!translated(view, output, output)) return {};
  for (Term& term : expr.terms) {
    if (!term.reads()) continue;
    const std::optional<View> moved = translated(view, output, term.view);
    if (!moved) return {};
    term.view = *moved;
  }
  return expr;
}

std::optional<Calculation> Calculation::of(const Step& step) {
  Calculation result{{}, step.output};
  if (const auto* map = std::get_if<Map>(&step.work)) {
    result.rows = {step.output.shape, step.output.shape, {}, map->expr};
  } else if (const auto* reduce = std::get_if<Reduce>(&step.work)) {
    result.rows = {reduce->shape,
                   step.output.shape,
                   {{reduce->op, reduce->expr}},
                   statistic(0, reduce->expr.result().type)};
  } else if (const auto* rows = std::get_if<Rows>(&step.work)) {
    result.rows = *rows;
  } else {
    return {};
  }
  fit_sides(result.rows.result, result.rows.shape);
  fit_sides(result.output, result.rows.shape);
  return result;
}

Step Calculation::as_step(const std::string& name) const {
  Step step{name, output, Map{rows.result}};
  if (rows.reductions.empty()) return step;
  Rows work = rows;
  if (has_one_result_a_row()) {
    fit_sides(work.result, rows.kept);
    fit_sides(step.output, rows.kept);
  }
  step.work = std::move(work);
  return step;
}

bool Calculation::has_one_result_a_row() const {
  return footprint(output) < element_count(rows.shape);
}

void Calculation::for_each_expr(const std::function<void(Expr&)>& visit) {
  for (Rows::Reduction& reduction : rows.reductions) visit(reduction.expr);
  visit(rows.result);
}

void Calculation::for_each_view(const std::function<void(View&)>& visit) {
  visit(output);
  for_each_expr([&](Expr& expr) {
    for (Term& term : expr.terms) {
      if (term.reads()) visit(term.view);
    }
  });
}

std::optional<std::vector<View>> Calculation::loads_of(int buffer) const {
  std::vector<View> views;
  bool looks_up = false;
  const auto gather = [&](const Expr& expr) {
    for (const Term& term : expr.terms) {
      if (!term.reads() || term.view.buffer != buffer) continue;
      looks_up |= term.op == Op::lookup;
      const auto same = [&](const View& view) { return same_elements(view, term.view); };
      if (std::none_of(views.begin(), views.end(), same)) views.push_back(term.view);
    }
  };
  for (const Rows::Reduction& reduction : rows.reductions) gather(reduction.expr);
  gather(rows.result);
  return looks_up ? std::nullopt : std::optional(views);
}

void Calculation::replace_load(const View& view, const Expr& replacement) {
  const auto reads_it = [&](const Term& term) {
    return term.op == Op::load && same_elements(term.view, view);
  };
  for_each_expr([&](Expr& expr) {
    while (true) {
      const auto found = std::find_if(expr.terms.begin(), expr.terms.end(), reads_it);
      if (found == expr.terms.end()) return;
      expr = substitute(expr, static_cast<int>(found - expr.terms.begin()), replacement);
    }
  });
}

std::optional<Calculation> Calculation::in_shape_of(const View& written) const {
  const auto loads = loads_of(written.buffer);
  if (!loads || loads->size() != 1 || element_count(rows.shape) != footprint(written)) return {};
  const View& read = loads->front();
  Calculation result = *this;
  bool possible = true;
  const auto move = [&](View& view) {
    const std::optional<View> moved = translated(written, read, view);
    possible = possible && moved;
    if (moved) view = *moved;
  };
  result.for_each_view(move);
  result.rows.shape = result.rows.kept = written.shape;
  if (!rows.reductions.empty()) {
    // A view of one number for each row shows which of the new axes run along the rows.
    View numbers{0, 0, rows.kept, strides_for(rows.kept, order_of(read))};
    fit_sides(numbers, rows.shape);
    move(numbers);
    for (int axis = 0; possible && axis < written.rank(); ++axis) {
      if (numbers.strides[axis] == 0) result.rows.kept[axis] = 1;
    }
    possible &= element_count(result.rows.kept) == element_count(rows.kept);
  }
  return possible ? std::optional(result) : std::nullopt;
}

Calculation Calculation::sliced(int axis, std::int64_t first, std::int64_t count) const {
  Calculation result = *this;
  result.for_each_view([&](View& view) { view = graph::sliced(view, axis, first, count); });
  result.rows.shape[axis] = result.rows.kept[axis] = count;
  return result;
}

bool Calculation::fits() const {
  constexpr int most_terms = 64;
  constexpr std::size_t most_reductions = 6;
  return rows.result.root() < most_terms && rows.reductions.size() <= most_reductions &&
         std::all_of(rows.reductions.begin(), rows.reductions.end(),
                     [](const Rows::Reduction& each) { return each.expr.root() < most_terms; });
}

}  // namespace framewell::graph
