#include "graph/program.hpp"

#include <framewell/limits.hpp>

#include "core/shape.hpp"

namespace framewell::graph {

bool Buffer::within_limit() const { return elements <= limits::tensor_bytes / size_of(type); }

Expr statistic(int index, DataType type) {
  return {{Term{.op = Op::accumulator, .type = type, .integer = index}}};
}

const Expr* expr_of(const Step& step) {
  if (const auto* map = std::get_if<Map>(&step.work)) return &map->expr;
  if (const auto* reduce = std::get_if<Reduce>(&step.work)) return &reduce->expr;
  if (const auto* conv = std::get_if<Conv>(&step.work)) return &conv->epilogue;
  if (const auto* rows = std::get_if<Rows>(&step.work)) return &rows->result;
  if (const auto* attention = std::get_if<Attention>(&step.work)) return &attention->scores;
  return nullptr;
}

std::vector<Expr*> exprs_of(Step& step) {
  std::vector<Expr*> exprs;
  if (auto* rows = std::get_if<Rows>(&step.work)) {
    for (Rows::Reduction& reduction : rows->reductions) exprs.push_back(&reduction.expr);
  }
  if (const Expr* expr = expr_of(step)) exprs.push_back(const_cast<Expr*>(expr));
  return exprs;
}

void for_each_read(Step& step, const std::function<void(View&)>& visit) {
  if (auto* pool = std::get_if<Pool>(&step.work)) visit(pool->input);
  if (auto* conv = std::get_if<Conv>(&step.work)) visit(conv->input);
  if (auto* product = std::get_if<MatMul>(&step.work)) {
    visit(product->left);
    visit(product->right);
    if (product->bias) visit(*product->bias);
    if (product->residual) visit(*product->residual);
  }
  if (auto* top = std::get_if<TopK>(&step.work)) visit(top->input);
  if (auto* attention = std::get_if<Attention>(&step.work)) {
    visit(attention->query);
    visit(attention->key);
    visit(attention->value);
  }
  for (Expr* expr : exprs_of(step)) {
    for (Term& term : expr->terms) {
      if (term.reads()) visit(term.view);
    }
  }
}

std::vector<View> reads_of(const Step& step) {
  std::vector<View> views;
  for_each_read(const_cast<Step&>(step), [&](const View& view) { views.push_back(view); });
  return views;
}

const View* largest_load(const Program& program, const Expr& expr) {
  const View* largest = nullptr;
  for (const Term& term : expr.terms) {
    if (term.op != Op::load || !program.buffer(term.view).in_arena()) continue;
    if (largest == nullptr || footprint(term.view) > footprint(*largest)) largest = &term.view;
  }
  return largest;
}

bool suits_tensor_cores(const View& view, std::int64_t item_stride) {
  const Shape& shape = view.shape;
  const std::int64_t pixels = shape[0] * shape[2] * shape[3];
  if (pixels == 0 || item_stride % pixels != 0) return false;
  const std::int64_t pitch = item_stride / pixels;
  const std::int64_t vector = shape[1] == 4 ? 4 : 8;
  const Shape strides{pitch * shape[2] * shape[3], 1, pitch * shape[3], pitch};
  return shape[1] % vector == 0 && pitch >= shape[1] && pitch % vector == 0 &&
         view.offset % 8 == 0 && same_elements(view, {view.buffer, view.offset, shape, strides});
}

std::int64_t padded_channels(std::int64_t channels, bool input) {
  return input && channels <= 4 ? 4 : round_up(channels, 8);
}

}  // namespace framewell::graph
