#include "graph/operators/registry.hpp"
#include "graph/operators/window.hpp"

namespace framewell::graph {
namespace {

/// Over the last two axes of the value, once it has this shape.
Value pooled(const Call& call, const Value& x, const Shape& shape, const Sweep& height,
             const Sweep& width) {
  Builder& builder = call.builder;
  Pool work{.input = builder.stored(builder.reshape(x, shape)), .window = window_of(height, width)};
  if (call.node.op == "AveragePool") {
    const bool counts_padding = call.node.integer("count_include_pad", 0) != 0;
    work.kind = counts_padding ? Pool::Kind::mean_with_padding : Pool::Kind::mean;
  }
  const DataType type =
      call.uses[0].tensor_cores ? builder.narrow_type() : builder.program().buffer(work.input).type;
  const View output =
      builder.allocate(type, {shape[0], shape[1], height.steps, width.steps}, channels_last(4));
  builder.emit(output, std::move(work));
  return Builder::value_of(output, x.type);
}

/// Maxima and means are separable: first within each slice, and then across the slices.
Value pooled_volume(const Call& call, const Value& x, const Sweeps& sweeps) {
  const Shape& in = x.shape;
  const auto swapped = [&](const Value& value) {
    return call.run("Transpose", {value}, {{"perm", Shape{0, 2, 1, 3, 4}}});
  };
  const Value slices =
      pooled(call, swapped(x), {in[0] * in[2], in[1], in[3], in[4]}, sweeps[1], sweeps[2]);
  const Value volume = swapped(
      call.builder.reshape(slices, {in[0], in[2], in[1], sweeps[1].steps, sweeps[2].steps}));
  const std::int64_t area = sweeps[1].steps * sweeps[2].steps;
  return pooled(call, volume, {in[0], in[1], in[2], area}, sweeps[0], {.steps = area});
}

Values pool(Call& call) {
  const Value& given = call.input(0);
  const bool bytes = call.node.op == "MaxPool" && size_of(given.type) == 1;
  const Value x = bytes ? call.builder.cast(given, DataType::float32) : call.floats(0);
  const Sweeps sweeps = fitted_sweeps(call, call.node.get("kernel_shape", Shape{}));
  Shape shape{x.shape[0], x.shape[1]};
  for (const Sweep& sweep : sweeps) shape.push_back(sweep.steps);

  const Value result = sweeps.size() == 1
                           ? pooled(call, x, {shape[0], shape[1], 1, x.shape[2]}, {}, sweeps[0])
                       : sweeps.size() == 2 ? pooled(call, x, x.shape, sweeps[0], sweeps[1])
                                            : pooled_volume(call, x, sweeps);
  return {call.builder.cast(call.builder.reshape(result, shape), given.type)};
}

}  // namespace

Operators pooling_operators() {
  return {{"AveragePool", {Role::keeps_axes, pool}}, {"MaxPool", {Role::keeps_axes, pool}}};
}

}  // namespace framewell::graph
