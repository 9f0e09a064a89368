#include "core/elements.hpp"
#include "core/shape.hpp"
#include "graph/passes/passes.hpp"

namespace framewell::graph {
namespace {

constexpr std::int64_t narrow_channels = 4;

/// With `run` taps along the width joined into one, after `shift` taps of zeros.
Tensor joined_taps(const Tensor& weights, std::int64_t run, std::int64_t shift) {
  const Shape& from = weights.shape();
  const Shape to{from[0], run * narrow_channels, from[2], divide_up(shift + from[3], run)};
  const std::vector<float> values = elements_of<float>(weights);
  std::vector<float> joined(element_count(to), 0);
  const Shape strides = dense_strides(to);
  std::size_t next = 0;
  for_each_offset({from[0], from[1], from[2]}, strides, [&](std::int64_t row) {
    for (std::int64_t tap = shift; tap < shift + from[3]; ++tap) {
      joined[row + tap % run * narrow_channels * strides[1] + tap / run] = values[next++];
    }
  });
  return tensor_of(DataType::float32, to, joined);
}

}  // namespace

void refine_convolutions(Program& program) {
  merge_siblings(program);
  widen_pixels(program);
}

void widen_pixels(Program& program) {
  for (Step& step : program.steps) {
    auto* conv = std::get_if<Conv>(&step.work);
    if (conv == nullptr || conv->groups != 1) continue;
    View& input = conv->input;
    Window& window = conv->window;
    const std::int64_t run = window.stride[1];
    const bool dense = program.buffer(input).elements == element_count(input.shape);
    if (input.shape[1] != narrow_channels || !dense || run % 2 != 0 || input.shape[3] % run != 0 ||
        window.dilation[1] != 1) {
      continue;
    }
    const std::int64_t before = divide_up(window.before[1], run);
    const std::int64_t shift = before * run - window.before[1];
    const std::int64_t taps = divide_up(shift + window.size[1], run);
    const std::int64_t width = input.shape[3] / run;
    const std::int64_t after = step.output.shape[3] - 1 + taps - before - width;
    if (after < 0) continue;

    conv->weights = joined_taps(conv->weights, run, shift);
    input.shape = {input.shape[0], run * narrow_channels, input.shape[2], width};
    input.strides = strides_for(input.shape, channels_last(4));
    window.size[1] = taps;
    window.stride[1] = 1;
    window.before[1] = before;
    window.after[1] = after;
  }
}

}  // namespace framewell::graph
