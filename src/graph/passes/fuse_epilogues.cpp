#include <algorithm>
#include <optional>
#include <utility>

#include "core/shape.hpp"
#include "graph/passes/passes.hpp"
#include "graph/passes/weights.hpp"

namespace framewell::graph {
namespace {

int find_accumulator(const Expr& expr) {
  const auto& terms = expr.terms;
  return static_cast<int>(std::find(terms.begin(), terms.end(), accumulator().result()) -
                          terms.begin());
}

/// The term's value for each channel, if it is a constant that varies along no other axis.
std::optional<std::vector<float>> per_channel(const Program& program, const Term& term,
                                              std::int64_t channels) {
  if (term.op == Op::literal) return std::vector<float>(channels, static_cast<float>(term.number));
  if (!is_channel_constant(program, term)) return {};
  return channel_values(program, term.view);
}

/// Leaves the epilogue as some function of (accumulator + bias).
void fold_affine(Program& program, Conv& conv, const View& output) {
  const std::int64_t channels = output.shape[1];
  std::vector<float> scale(channels, 1);
  std::vector<float> bias(channels, 0);
  Expr& expr = conv.epilogue;
  while (true) {
    const int sum = find_accumulator(expr);
    const std::vector<int> users = users_of(expr, sum);
    if (users.size() != 1) break;
    const Term& user = expr.terms[users[0]];
    if (user.op != Op::add && user.op != Op::multiply) break;
    const auto values =
        per_channel(program, expr.terms[user.args[user.args[0] == sum ? 1 : 0]], channels);
    if (!values) break;
    for (std::int64_t c = 0; c < channels; ++c) {
      if (user.op == Op::multiply) scale[c] *= (*values)[c];
      bias[c] = user.op == Op::multiply ? bias[c] * (*values)[c] : bias[c] + (*values)[c];
    }
    expr = substitute(expr, users[0], accumulator());
  }
  conv.scale = std::move(scale);

  const DataType type = program.buffer(conv.input).type;
  const Expr shift =
      load(add_constant(program, type, bias, output.shape, {0, 1, 0, 0}), DataType::float32);
  expr = substitute(expr, find_accumulator(expr),
                    combine(Op::add, DataType::float32, {accumulator(), shift}));
}

/// The index of the load through which a map reads all of a convolution's output, in place.
std::optional<int> fusable_load(const Program& program, const Step& convolution, const Step& map) {
  const auto* work = std::get_if<Map>(&map.work);
  const Buffer& target = program.buffer(map.output);
  if (work == nullptr || map.output.shape != convolution.output.shape) return {};
  if (target.type != program.buffer(convolution.output).type) return {};
  if (std::get<Conv>(convolution.work).groups == 1 &&
      !suits_tensor_cores(map.output, target.item_stride())) {
    return {};
  }
  for (int index = 0; index <= work->expr.root(); ++index) {
    const Term& term = work->expr.terms[index];
    if (term.op == Op::load && same_elements(term.view, convolution.output)) return index;
  }
  return {};
}

}  // namespace

void fuse_epilogues(Program& program) {
  std::vector<Step>& steps = program.steps;
  std::vector<std::vector<std::size_t>> readers(program.buffers.size());
  for (std::size_t index = 0; index < steps.size(); ++index) {
    for (const View& view : reads_of(steps[index])) readers[view.buffer].push_back(index);
  }

  // Last first, so that of two convolutions that are added, the one on the longer path fuses.
  std::vector<bool> moved(steps.size(), false);
  for (std::size_t index = steps.size(); index-- > 0;) {
    Step& step = steps[index];
    auto* conv = std::get_if<Conv>(&step.work);
    if (conv == nullptr) continue;
    const std::vector<std::size_t>& reading = readers[step.output.buffer];
    const auto load_index =
        reading.size() == 1 ? fusable_load(program, step, steps[reading[0]]) : std::nullopt;
    if (load_index) {
      conv->epilogue = substitute(*expr_of(steps[reading[0]]), *load_index, conv->epilogue);
      step.output = steps[reading[0]].output;
    }
    fold_affine(program, *conv, step.output);
    if (load_index) {
      // It takes the map's place, by which time all else that the map reads has been written.
      steps[reading[0]] = std::move(step);
      moved[index] = true;
    }
  }
  erase_steps(program, moved);
}

void split_epilogues(Program& program, const std::vector<bool>& chosen) {
  std::vector<Step> steps;
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    Step& step = steps.emplace_back(std::move(program.steps[index]));
    if (!chosen[index]) continue;
    const View output = step.output;
    step.output = {static_cast<int>(program.buffers.size()), 0, output.shape,
                   strides_for(output.shape, channels_last(4))};
    program.buffers.push_back(
        {Storage::activation, program.buffer(output).type, element_count(output.shape), {}});
    const Expr epilogue = std::exchange(std::get<Conv>(step.work).epilogue, accumulator());
    Step map{step.name, output,
             Map{substitute(epilogue, find_accumulator(epilogue),
                            load(step.output, DataType::float32))}};
    steps.push_back(std::move(map));
  }
  program.steps = std::move(steps);
}

}  // namespace framewell::graph
