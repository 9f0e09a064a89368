#include <algorithm>

#include "core/elements.hpp"
#include "graph/operators/registry.hpp"

namespace framewell::graph {
namespace {

/// One spatial axis is treated as two, with a height of 1.
Value as_planar(const Call& call, const Value& x) {
  if (x.rank() != 3 && x.rank() != 4) {
    fail(ErrorCode::unsupported, "its input is {}, and only 1 or 2 spatial axes are supported",
         to_string(x.shape));
  }
  Shape shape = x.shape;
  if (x.rank() == 3) shape.insert(shape.begin() + 2, 1);
  return call.builder.reshape(x, shape);
}

Value as_exported(const Call& call, const View& output) {
  Shape shape = output.shape;
  if (call.input(0).rank() == 3) shape.erase(shape.begin() + 2);
  return call.builder.reshape(Builder::value_of(output, call.input(0).type), shape);
}

/// Also turns `shape` from the input's into the output's.
Window read_window(const Call& call, const Shape& kernel, Shape& shape) {
  const std::size_t count = call.input(0).rank() - 2;
  const Shape strides = call.node.get("strides", Shape(count, 1));
  const Shape dilations = call.node.get("dilations", Shape(count, 1));
  const Shape pads = call.node.get("pads", Shape(2 * count, 0));
  const auto automatic = call.node.get<std::string>("auto_pad", "NOTSET");
  require(kernel.size() == count && strides.size() == count && dilations.size() == count &&
              pads.size() == 2 * count,
          "its kernel, strides, dilations or pads do not fit {} spatial axes", count);

  Window window;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t axis = i + 2 - count;
    std::int64_t& side = shape[2 + axis];
    const std::int64_t stride = window.stride[axis] = bounded(strides[i], 1, "stride");
    window.size[axis] = bounded(kernel[i], 1, "kernel side");
    window.dilation[axis] = bounded(dilations[i], 1, "dilation");
    const std::int64_t reach = bounded((kernel[i] - 1) * dilations[i] + 1, 1, "reach");
    std::int64_t& before = window.before[axis] = bounded(pads[i], 0, "pad");
    std::int64_t& after = window.after[axis] = bounded(pads[i + count], 0, "pad");
    if (automatic.starts_with("SAME")) {
      const std::int64_t total =
          std::max<std::int64_t>((divide_up(side, stride) - 1) * stride + reach - side, 0);
      before = automatic == "SAME_UPPER" ? total / 2 : total - total / 2;
      after = total - before;
    }
    const std::int64_t room = side + before + after - reach;
    const bool rounds_up = call.node.integer("ceil_mode", 0) != 0;
    require(side > 0 && room > (rounds_up ? -stride : -1),
            "its window of {} does not fit a side of {}; the input is too small", reach, side);
    std::int64_t last = rounds_up ? divide_up(room, stride) : room / stride;
    if (rounds_up && last * stride >= side + before) --last;
    side = last + 1;
  }
  bounded(window.size[0] * window.size[1], 1, "window area");
  return window;
}

Values convolve(Call& call) {
  Builder& builder = call.builder;
  const Value x = as_planar(call, call.floats(0));
  const Value& filter = call.floats(1);
  const std::int64_t groups = bounded(call.node.integer("group", 1), 1, "group count");
  require(filter.rank() == call.input(0).rank() && element_count(filter.shape) > 0 &&
              filter.shape[1] * groups == x.shape[1] && filter.shape[0] % groups == 0,
          "its weights {} do not fit its input {}", to_string(filter.shape),
          to_string(call.input(0).shape));

  Shape shape = x.shape;
  const std::int64_t channels = filter.shape[0];
  shape[1] = groups == 1 ? padded_channels(channels, false) : channels;
  Conv conv{.window = read_window(call, {filter.shape.begin() + 2, filter.shape.end()}, shape),
            .groups = groups,
            .weights = builder.tensor(as_planar(call, filter), "weights"),
            .epilogue = accumulator()};
  conv.input = groups == 1 ? builder.for_tensor_cores(x) : builder.stored(x);
  if (call.has(2)) {
    std::vector<double> bias = call.numbers(2, "bias");
    require(std::ssize(bias) == channels, "its bias has {} values for {} channels", bias.size(),
            channels);
    bias.resize(shape[1], 0);
    const Value shift = builder.constant(tensor_of(DataType::float32, {shape[1], 1, 1}, bias));
    conv.epilogue = combine(Op::add, x.type,
                            {conv.epilogue, load(broadcast(builder.stored(shift), shape), x.type)});
  }
  const View output = builder.allocate(builder.narrow_type(), shape, channels_last(4));
  builder.emit(output, std::move(conv));
  return {as_exported(call, sliced(output, 1, 0, channels))};
}

Values pool(Call& call) {
  Builder& builder = call.builder;
  const Value x = as_planar(call, call.floats(0));
  Pool work{.input = builder.stored(x)};
  if (call.node.op == "AveragePool") {
    const bool counts_padding = call.node.integer("count_include_pad", 0) != 0;
    work.kind = counts_padding ? Pool::Kind::mean_with_padding : Pool::Kind::mean;
  }
  Shape shape = x.shape;
  work.window = read_window(call, call.node.get("kernel_shape", Shape{}), shape);
  const DataType type =
      call.uses[0].tensor_cores ? builder.narrow_type() : builder.program().buffer(work.input).type;
  const View output = builder.allocate(type, shape, channels_last(4));
  builder.emit(output, std::move(work));
  return {as_exported(call, output)};
}

}  // namespace

Operators convolution_operators() {
  return {{"AveragePool", {Role::keeps_axes, pool}},
          {"Conv", {Role::convolution, convolve}},
          {"MaxPool", {Role::keeps_axes, pool}}};
}

}  // namespace framewell::graph
