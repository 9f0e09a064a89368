#include "graph/filter.hpp"

#include <algorithm>

#include "core/elements.hpp"
#include "core/shape.hpp"

namespace framewell::graph {

Shape filter_shape(const Step& step) {
  const auto& conv = std::get<Conv>(step.work);
  return {step.output.shape[1], conv.input.shape[1] / conv.groups, conv.window.size[0],
          conv.window.size[1]};
}

void join_groups(Conv& conv, std::int64_t count) {
  if (count == 1) return;
  Shape shape = conv.weights.shape();
  const std::vector<float> weights = elements_of<float>(conv.weights);
  const std::int64_t row = std::ssize(weights) / shape[0];
  std::vector<float> joined(weights.size() * count, 0);
  for (std::int64_t output = 0; output < shape[0]; ++output) {
    const std::int64_t place = output / (shape[0] / conv.groups) % count;
    std::copy_n(weights.begin() + output * row, row,
                joined.begin() + (output * count + place) * row);
  }
  shape[1] *= count;
  conv.weights = tensor_of(DataType::float32, shape, joined);
  conv.groups /= count;
}

void pack_filter(Program& program, Step& step, const AxisOrder& order) {
  auto& conv = std::get<Conv>(step.work);
  const Shape shape = filter_shape(step);
  conv.filter = {static_cast<int>(program.buffers.size()), 0, shape, strides_for(shape, order)};

  const std::vector<float> weights = elements_of<float>(conv.weights);
  const std::size_t per_output = weights.size() / conv.weights.shape()[0];
  std::vector<float> packed(element_count(shape), 0);
  std::size_t next = 0;
  for_each_offset(conv.weights.shape(), conv.filter.strides, [&](std::int64_t offset) {
    packed[offset] = weights[next] * (conv.scale.empty() ? 1 : conv.scale[next / per_output]);
    ++next;
  });
  const DataType type = program.buffer(step.output).type;
  program.buffers.push_back(
      {Storage::constant, type, std::ssize(packed), tensor_of(type, {std::ssize(packed)}, packed)});
}

}  // namespace framewell::graph
