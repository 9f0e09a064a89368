#include <algorithm>

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "graph/passes/passes.hpp"
#include "graph/passes/relocation.hpp"

namespace framewell::graph {
namespace {

/// The channels of each pixel in the buffer that a convolution writes.
std::int64_t channel_pitch(const Program& program, const View& output) {
  return program.buffer(output).elements / (element_count(output.shape) / output.shape[1]);
}

bool is_channel_constant(const Program& program, const View& view) {
  return program.buffer(view).storage == Storage::constant && footprint(sliced(view, 1, 0, 1)) == 1;
}

bool are_siblings(const Program& program, const Step& a, const Step& b) {
  const auto* x = std::get_if<Conv>(&a.work);
  const auto* y = std::get_if<Conv>(&b.work);
  if (x == nullptr || y == nullptr || x->groups != 1 || y->groups != 1) return false;
  const auto same_term = [&](const Term& s, Term t) {
    if (s.op == Op::load && t.op == Op::load && is_channel_constant(program, s.view) &&
        is_channel_constant(program, t.view)) {
      t.view = s.view;
    } else if (s.reads()) {
      return false;
    }
    return s == t;
  };
  return x->input == y->input && x->window == y->window &&
         x->weights.shape()[1] == y->weights.shape()[1] &&
         program.buffer(a.output).type == program.buffer(b.output).type &&
         std::ranges::equal(x->epilogue.terms, y->epilogue.terms, same_term);
}

/// Whether the second's whole buffer can follow the first's channels, which end their own.
bool can_follow(const Program& program, const View& first, const View& second) {
  return program.buffer(first).storage == Storage::activation &&
         program.buffer(second).storage == Storage::activation &&
         first.offset + first.shape[1] == channel_pitch(program, first) &&
         second.shape[1] == channel_pitch(program, second);
}

/// Each is first filled up to its output's channels, some of which may be padding.
std::vector<float> one_after_another(std::vector<float> first, const std::vector<float>& second,
                                     std::int64_t first_size, std::int64_t size) {
  first.resize(first_size, 0);
  first.insert(first.end(), second.begin(), second.end());
  first.resize(size, 0);
  return first;
}

std::vector<float> channel_values(const Program& program, const View& view) {
  const Tensor& tensor = program.buffer(view).constant;
  std::vector<float> values(view.shape[1]);
  for (std::int64_t channel = 0; channel < view.shape[1]; ++channel) {
    values[channel] = load_element<float>(tensor.type(), tensor.view().data,
                                          view.offset + channel * view.strides[1]);
  }
  return values;
}

void absorb(Program& program, Step& step, const Step& sibling) {
  auto& conv = std::get<Conv>(step.work);
  const auto& other = std::get<Conv>(sibling.work);
  const std::int64_t own = step.output.shape[1];
  const std::int64_t both = step.output.shape[1] += sibling.output.shape[1];
  Shape shape = conv.weights.shape();
  const std::int64_t row = element_count(shape) / shape[0];
  shape[0] = both;
  conv.weights =
      tensor_of(DataType::float32, shape,
                one_after_another(elements_of<float>(conv.weights),
                                  elements_of<float>(other.weights), own * row, both * row));
  conv.scale = one_after_another(conv.scale, other.scale, own, both);
  for (std::size_t i = 0; i < conv.epilogue.terms.size(); ++i) {
    View& view = conv.epilogue.terms[i].view;
    if (!conv.epilogue.terms[i].reads()) continue;
    const std::vector<float> values =
        one_after_another(channel_values(program, view),
                          channel_values(program, other.epilogue.terms[i].view), own, both);
    program.buffers.push_back({Storage::constant, program.buffer(view).type, both,
                               tensor_of(DataType::float32, {both}, values)});
    view = {static_cast<int>(program.buffers.size()) - 1, 0, step.output.shape, {0, 1, 0, 0}};
  }
  step.nodes.insert(sibling.nodes.begin(), sibling.nodes.end());
}

/// Moves both their buffers into a wider one, unless some step could then not run.
bool join_buffers(Program& program, const View& first, const View& second) {
  const std::int64_t own = channel_pitch(program, first);
  const std::int64_t pitch = own + second.shape[1];
  const int joined = static_cast<int>(program.buffers.size());
  Buffer buffer = program.buffer(first);
  buffer.elements = buffer.elements / own * pitch;
  program.buffers.push_back(buffer);
  std::vector<Step> steps = program.steps;
  const bool possible = std::all_of(steps.begin(), steps.end(), [&](Step& step) {
    return relocate(program, step, first.buffer, {joined, 0, own, pitch}) &&
           relocate(program, step, second.buffer, {joined, own, second.shape[1], pitch});
  });
  if (possible) program.steps = std::move(steps);
  return possible;
}

}  // namespace

void merge_siblings(Program& program) {
  std::vector<Step>& steps = program.steps;
  std::vector<bool> merged(steps.size(), false);
  for (std::size_t early = 0; early < steps.size(); ++early) {
    if (merged[early] || !std::holds_alternative<Conv>(steps[early].work)) continue;
    for (std::size_t late = early + 1; late < steps.size(); ++late) {
      if (merged[late] || !are_siblings(program, steps[early], steps[late])) continue;
      const bool in_order = can_follow(program, steps[early].output, steps[late].output);
      const std::size_t first = in_order ? early : late;
      const std::size_t second = in_order ? late : early;
      if (!can_follow(program, steps[first].output, steps[second].output) ||
          !join_buffers(program, steps[first].output, steps[second].output)) {
        continue;
      }
      absorb(program, steps[first], steps[second]);
      if (!in_order) std::swap(steps[early], steps[late]);
      merged[late] = true;
    }
  }
  erase_steps(program, merged);
}

}  // namespace framewell::graph
