#include <algorithm>
#include <map>

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "graph/passes/dataflow.hpp"
#include "graph/passes/passes.hpp"
#include "graph/passes/relocation.hpp"
#include "graph/passes/weights.hpp"

namespace framewell::graph {
namespace {

/// The channels of each pixel in the buffer that a convolution writes.
std::int64_t channel_pitch(const Program& program, const View& output) {
  return program.buffer(output).elements / (element_count(output.shape) / output.shape[1]);
}

bool are_siblings(const Program& program, const Step& a, const Step& b) {
  const auto* x = std::get_if<Conv>(&a.work);
  const auto* y = std::get_if<Conv>(&b.work);
  if (x == nullptr || y == nullptr || x->groups != 1 || y->groups != 1) return false;
  const auto same_term = [&](const Term& s, Term t) {
    if (is_channel_constant(program, s) && is_channel_constant(program, t)) {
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
    view =
        add_constant(program, program.buffer(view).type, values, step.output.shape, {0, 1, 0, 0});
  }
}

/// Moves both their buffers into a wider one, unless some step could then not run.
bool join_buffers(Program& program, Dataflow& flow, const View& first, const View& second) {
  const std::int64_t own = channel_pitch(program, first);
  const std::int64_t pitch = own + second.shape[1];
  const int joined = static_cast<int>(program.buffers.size());
  Buffer buffer = program.buffer(first);
  buffer.elements = buffer.elements / own * pitch;
  if (!buffer.within_limit()) return false;
  program.buffers.push_back(buffer);
  std::map<std::size_t, Step> moved;
  for (const int old : {first.buffer, second.buffer}) {
    for (const std::size_t index : flow.readers(old)) moved.emplace(index, flow[index]);
    for (const std::size_t index : flow.writers(old)) moved.emplace(index, flow[index]);
  }
  for (auto& [index, step] : moved) {
    if (!relocate(program, step, first.buffer, {joined, 0, own, pitch}) ||
        !relocate(program, step, second.buffer, {joined, own, second.shape[1], pitch})) {
      return false;
    }
  }
  for (auto& [index, step] : moved) flow.replace(index, std::move(step));
  return true;
}

void merge_pair(Program& program, Dataflow& flow, std::size_t early, std::size_t late) {
  const bool in_order = can_follow(program, flow[early].output, flow[late].output);
  const Step& first = flow[in_order ? early : late];
  const Step& second = flow[in_order ? late : early];
  if (!can_follow(program, first.output, second.output) ||
      !join_buffers(program, flow, first.output, second.output)) {
    return;
  }
  Step both = first;
  absorb(program, both, second);
  flow.erase(late);
  flow.replace(early, std::move(both));
}

}  // namespace

void merge_siblings(Program& program) {
  Dataflow flow(program);
  for (std::size_t early = 0; early < flow.size(); ++early) {
    const Conv* conv = flow.find<Conv>(early);
    if (conv == nullptr) continue;
    for (const std::size_t late : flow.next_readers(conv->input.buffer, early)) {
      if (are_siblings(program, flow[early], flow[late])) merge_pair(program, flow, early, late);
    }
  }
  flow.finish();
}

}  // namespace framewell::graph
