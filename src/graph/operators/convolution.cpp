#include "graph/operators/convolution.hpp"

#include "core/elements.hpp"
#include "graph/operators/registry.hpp"

namespace framewell::graph {
namespace {

Value by_known_filter(Builder& builder, const Value& x, const Filter& filter,
                      const Sweeps& sweeps) {
  const std::int64_t channels = filter.weights.shape[0];
  const bool dense = filter.groups == 1;
  const Shape shape{x.shape[0], dense ? padded_channels(channels, false) : channels,
                    sweeps[0].steps, sweeps[1].steps};
  Conv conv{.window = window_of(sweeps[0], sweeps[1]),
            .groups = filter.groups,
            .weights = builder.tensor(filter.weights, "weights"),
            .epilogue = accumulator()};
  conv.input = dense ? builder.for_tensor_cores(x) : builder.stored(x);
  if (filter.bias) {
    std::vector<double> bias = elements_of<double>(builder.tensor(*filter.bias, "bias"));
    bias.resize(shape[1], 0);
    const Value shift = builder.constant(tensor_of(DataType::float32, {shape[1], 1, 1}, bias));
    conv.epilogue = combine(Op::add, x.type,
                            {conv.epilogue, load(broadcast(builder.stored(shift), shape), x.type)});
  }
  const View output = builder.allocate(builder.narrow_type(), shape, channels_last(4));
  builder.emit(output, std::move(conv));
  return Builder::value_of(sliced(output, 1, 0, channels), x.type);
}

/// For the leading spatial axes, the windows: [N,C,X,...] becomes [N,C,size,...,steps,...].
Value unfolded(const Call& call, const Value& x, const Sweeps& sweeps) {
  Shape pads(2 * x.shape.size(), 0);
  for (std::size_t i = 0; i < sweeps.size(); ++i) {
    pads[2 + i] = sweeps[i].before;
    pads[x.shape.size() + 2 + i] = sweeps[i].after;
  }
  Value padded = call.run("Pad", {x, call.builder.integers(pads)});
  padded.use.tensor_cores = padded.use.convolution = true;
  View view = call.builder.stored(padded);
  for (int i = 0; i < std::ssize(sweeps); ++i) {
    const int axis = 2 + 2 * i;
    const std::int64_t stride = view.strides[axis];
    view = sliced(view, axis, 0, sweeps[i].steps, sweeps[i].stride);
    view.shape.insert(view.shape.begin() + 2 + i, sweeps[i].size);
    view.strides.insert(view.strides.begin() + 2 + i, stride * sweeps[i].dilation);
  }
  return Builder::value_of(view, x.type);
}

/// Weights that the model computes, as a tracker's template, multiply a copy of every window.
Value by_computed_filter(const Call& call, const Value& x, const Filter& filter,
                         const Sweeps& sweeps) {
  Builder& builder = call.builder;
  const Shape& sides = filter.weights.shape;
  const std::int64_t depth = sides[1] * sides[2] * sides[3];
  const Value rows =
      builder.reshape(filter.weights, {filter.groups, sides[0] / filter.groups, depth});
  const Value columns = builder.reshape(
      unfolded(call, x, sweeps),
      {x.shape[0], filter.groups, depth, element_count({sweeps[0].steps, sweeps[1].steps})});
  Value sums = builder.reshape(call.run("MatMul", {rows, columns}),
                               {x.shape[0], sides[0], sweeps[0].steps, sweeps[1].steps});
  if (!filter.bias) return sums;
  return call.apply(Op::add, {sums, builder.reshape(*filter.bias, {sides[0], 1, 1})});
}

/// Each output slice is a planar convolution, whose channels are those of the slices under it.
Value by_slices(const Call& call, const Value& x, Filter filter, const Sweeps& sweeps) {
  Builder& builder = call.builder;
  const Shape sides = filter.weights.shape;
  const std::int64_t slices = sweeps[0].steps;
  const Value windows = builder.reshape(
      unfolded(call, x, {sweeps[0]}),
      {x.shape[0], filter.groups, sides[1], sides[2], slices, x.shape[3], x.shape[4]});
  const View ordered = transposed(builder.stored(windows), {0, 4, 1, 3, 2, 5, 6});
  const View copy = builder.allocate(builder.narrow_type(), ordered.shape, {0, 1, 5, 6, 2, 3, 4});
  builder.store(copy, Builder::value_of(ordered, x.type));
  const Value planes =
      builder.reshape(Builder::value_of(copy, x.type),
                      {x.shape[0] * slices, x.shape[1] * sides[2], x.shape[3], x.shape[4]});

  const Value swapped = call.run("Transpose", {filter.weights}, {{"perm", Shape{0, 2, 1, 3, 4}}});
  filter.weights = builder.reshape(swapped, {sides[0], sides[2] * sides[1], sides[3], sides[4]});
  const Value sums =
      builder.reshape(convolved(call, planes, std::move(filter), {sweeps[1], sweeps[2]}),
                      {x.shape[0], slices, sides[0], sweeps[1].steps, sweeps[2].steps});
  return call.run("Transpose", {sums}, {{"perm", Shape{0, 2, 1, 3, 4}}});
}

Values convolve(Call& call) {
  const Value& x = call.floats(0);
  const Value& weights = call.floats(1);
  const std::int64_t groups = bounded(call.node.integer("group", 1), 1, "group count");
  require(weights.rank() == x.rank() && x.rank() > 2 && element_count(weights.shape) > 0 &&
              weights.shape[1] * groups == x.shape[1] && weights.shape[0] % groups == 0,
          "its weights {} do not fit its input {}", to_string(weights.shape), to_string(x.shape));
  const Sweeps sweeps = fitted_sweeps(call, {weights.shape.begin() + 2, weights.shape.end()});
  return {convolved(call, x, {weights, bias_for(call, weights.shape[0]), groups}, sweeps)};
}

}  // namespace

Value convolved(const Call& call, const Value& x, Filter filter, const Sweeps& sweeps) {
  Builder& builder = call.builder;
  if (sweeps.size() == 3) return by_slices(call, x, std::move(filter), sweeps);
  if (sweeps.size() == 1) {
    filter.weights = with_axis(builder, filter.weights, 2);
    const Value row = convolved(call, with_axis(builder, x, 2), std::move(filter), {{}, sweeps[0]});
    return builder.reshape(row, {row.shape[0], row.shape[1], row.shape[3]});
  }
  const bool known =
      builder.is_constant(filter.weights) && (!filter.bias || builder.is_constant(*filter.bias));
  return known ? by_known_filter(builder, x, filter, sweeps)
               : by_computed_filter(call, x, filter, sweeps);
}

std::optional<Value> bias_for(const Call& call, std::int64_t channels) {
  if (!call.has(2)) return std::nullopt;
  const std::int64_t count = element_count(call.floats(2).shape);
  require(count == channels, "its bias has {} values for {} channels", count, channels);
  return call.builder.reshape(call.input(2), {channels});
}

Operators convolution_operators() { return {{"Conv", {Role::convolution, convolve}}}; }

}  // namespace framewell::graph
