#include <algorithm>

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "graph/passes/calculation.hpp"
#include "graph/passes/dataflow.hpp"
#include "graph/passes/fusion.hpp"
#include "graph/passes/weights.hpp"

namespace framewell::graph {
namespace {

/// A row has at most one block, so the map over a longer one is better left to the whole GPU.
constexpr std::int64_t longest_mapped_row = 16384;

/// The reader over the same rows as the writer, if it can be put so.
std::optional<Calculation> over_same_rows(const Calculation& writer, const View& written,
                                          const Calculation& reader) {
  const Rows& rows = writer.rows;
  std::optional<Calculation> result = reader;
  if (!writer.has_one_result_a_row()) {
    result = reader.in_shape_of(written);
  } else if (reader.rows.shape != rows.shape) {
    result = reader.rows.reductions.empty() ? reader.in_shape_of(written) : std::nullopt;
    if (!result) return {};
    result =
        Calculation::of({{}, result->output, Rows{rows.shape, rows.kept, {}, result->rows.result}});
  }
  if (!result || (!result->rows.reductions.empty() && result->rows.kept != rows.kept)) return {};
  result->rows.kept = rows.kept;
  const auto loads = result->loads_of(written.buffer);
  if (!loads || loads->size() != 1 || !same_elements(loads->front(), writer.output)) return {};
  return result;
}

/// Puts the writer's reductions before the reader's, of which the same ones are dropped.
void share_reductions(const Rows& writer, Calculation& reader) {
  std::vector<Rows::Reduction> all = writer.reductions;
  std::vector<std::int64_t> moved;
  const auto renumber = [&](Expr& expr) {
    for (Term& term : expr.terms) {
      if (term.op == Op::accumulator) term.integer = moved[term.integer];
    }
  };
  for (Rows::Reduction& reduction : reader.rows.reductions) {
    renumber(reduction.expr);
    const auto same = std::find_if(all.begin(), all.end(), [&](const Rows::Reduction& other) {
      return other.op == reduction.op && other.expr.terms == reduction.expr.terms;
    });
    moved.push_back(same - all.begin());
    if (same == all.end()) all.push_back(reduction);
  }
  renumber(reader.rows.result);
  reader.rows.reductions = std::move(all);
}

std::optional<Step> with_rows_inlined(const Step& writer, const Calculation& first,
                                      const Step& reader) {
  std::optional<Calculation> both = Calculation::of(reader);
  if (both) both = over_same_rows(first, writer.output, *both);
  if (!both) return {};
  share_reductions(first.rows, *both);
  both->replace_load(first.output, first.rows.result);
  const std::int64_t length = element_count(first.rows.shape) / element_count(first.rows.kept);
  if (!both->fits() || (length > longest_mapped_row && !both->has_one_result_a_row())) return {};
  return both->as_step(reader.name);
}

/// Each reader gets its own copy of the reductions. Those of one chain meet again at its end.
void inline_rows(Dataflow& flow, std::size_t index) {
  const std::optional<Calculation> first = Calculation::of(flow[index]);
  if (!first || first->rows.reductions.empty()) return;
  const Dataflow::Steps readers = flow.readers(flow[index].output.buffer);
  if (readers.size() > (first->has_one_result_a_row() ? 4U : 1U)) return;
  std::vector<std::pair<std::size_t, Step>> changed;
  for (const std::size_t reader : readers) {
    std::optional<Step> step = with_rows_inlined(flow[index], *first, flow[reader]);
    if (!step) return;
    changed.emplace_back(reader, std::move(*step));
  }
  for (auto& [reader, step] : changed) flow.replace(reader, std::move(step));
  flow.erase(index);
}

/// A 1x1 convolution to one channel is a weighted sum, as in YOLO's boxes after their softmax.
std::optional<Step> as_weighted_sum(Program& program, const Dataflow& flow, std::size_t index) {
  const Conv* conv = flow.find<Conv>(index);
  if (conv == nullptr || conv->window != Window{} || conv->weights.shape()[0] != 1) return {};
  const std::int64_t channels = conv->weights.shape()[1];
  if (channels == 1 || !flow.owns_output(index)) return {};
  // Another convolution would count on the zeros that pad the output.
  for (const std::size_t reader : flow.readers(flow[index].output.buffer)) {
    if (flow.find<Conv>(reader) != nullptr) return {};
  }
  std::vector<float> weights = elements_of<float>(conv->weights);
  for (float& weight : weights) weight *= conv->scale.empty() ? 1 : conv->scale[0];
  const View input = sliced(conv->input, 1, 0, channels);
  const View row = add_constant(program, DataType::float32, weights, input.shape, {0, 1, 0, 0});

  Step step = flow[index];
  step.output = sliced(step.output, 1, 0, 1);
  const Expr weighted = combine(Op::multiply, DataType::float32,
                                {load(input, DataType::float32), load(row, DataType::float32)});
  Rows rows{input.shape, step.output.shape, {{Op::add, weighted}}, conv->epilogue};
  for (Term& term : rows.result.terms) {
    if (term.reads()) term.view = sliced(term.view, 1, 0, 1);
  }
  step.work = std::move(rows);
  return step;
}

}  // namespace

void fuse_rows(Program& program) {
  Dataflow flow(program);
  for (std::size_t index = 0; index < flow.size(); ++index) {
    if (!flow.owns_output(index)) continue;
    const std::optional<std::size_t> reader = flow.only_reader(index);
    if (reader && flow.find<Rows>(index) != nullptr) {
      auto sum = as_weighted_sum(program, flow, *reader);
      if (sum) flow.replace(*reader, std::move(*sum));
    }
    inline_rows(flow, index);
  }
  flow.finish();
}

}  // namespace framewell::graph
