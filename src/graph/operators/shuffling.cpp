/// Operators that trade channels for space.
#include <algorithm>

#include "graph/operators/convolution.hpp"
#include "graph/operators/registry.hpp"
#include "graph/operators/remap.hpp"

namespace framewell::graph {
namespace {

/// Spreads the `stride` phases of each spatial axis from the channels into space, and keeps `steps`
/// places from `before` on. It stays an expression, so what follows fuses with it.
Value interleaved(Builder& builder, const Value& x, const Sweeps& sweeps, bool phases_first) {
  const View source = builder.stored(x);
  std::int64_t phases = 1;
  for (const Sweep& sweep : sweeps) phases *= sweep.stride;
  View view = sliced(source, 1, 0, x.shape[1] / phases, phases_first ? 1 : phases);
  std::int64_t gap = source.strides[1] * (phases_first ? x.shape[1] : phases);
  Values indices;
  for (int axis = 2; axis < x.rank(); ++axis) {
    const Sweep& sweep = sweeps[axis - 2];
    view.shape[axis] = sweep.steps;
    view.strides[axis] = 0;
    view.shape.insert(view.shape.end(), {x.shape[axis], sweep.stride});
    view.strides.insert(view.strides.end(), {source.strides[axis], gap /= sweep.stride});
    const Symbol place = places(builder, sweep.steps, axis, x.rank()) + sweep.before;
    indices.push_back(place / sweep.stride);
    indices.push_back(place.apply(Op::remainder, sweep.stride));
  }
  return builder.lookup(view, x.type, indices);
}

Sweeps transposed_sweeps(const Call& call, const Shape& kernel) {
  Sweeps sweeps = stated_sweeps(call, kernel);
  const std::string automatic = automatic_padding(call.node);
  const Shape extra = call.node.get("output_padding", Shape(sweeps.size(), 0));
  Shape wanted = call.node.get("output_shape", Shape{});
  if (wanted.size() == sweeps.size() + 2) wanted.erase(wanted.begin(), wanted.begin() + 2);
  require(extra.size() == sweeps.size() && (wanted.empty() || wanted.size() == sweeps.size()),
          "its output padding or shape does not fit {} spatial axes", sweeps.size());

  for (std::size_t i = 0; i < sweeps.size(); ++i) {
    Sweep& sweep = sweeps[i];
    const std::int64_t side = bounded(call.input(0).shape[2 + i], 1, "input side");
    const std::int64_t full =
        (side - 1) * sweep.stride + sweep.reach() + bounded(extra[i], 0, "output padding");
    sweep.steps = full - sweep.before - sweep.after;
    if (automatic.starts_with("SAME")) sweep.steps = std::min(full, side * sweep.stride);
    if (!wanted.empty()) sweep.steps = wanted[i];
    bounded(sweep.steps, 1, "output side");
    if (automatic.starts_with("SAME") || !wanted.empty()) {
      const std::int64_t cut = std::max<std::int64_t>(full - sweep.steps, 0);
      sweep.before = automatic == "SAME_UPPER" ? cut / 2 : cut - cut / 2;
    }
  }
  return sweeps;
}

/// The window that computes every phase of a transposed convolution at once.
Sweep phase_sweep(const Sweep& sweep, std::int64_t side) {
  Sweep phase{.dilation = sweep.dilation % sweep.stride == 0 ? sweep.dilation / sweep.stride : 1};
  phase.before = (sweep.reach() - 1) / sweep.stride;
  phase.size = phase.before / phase.dilation + 1;
  phase.steps = std::max(side, divide_up(sweep.before + sweep.steps, sweep.stride));
  phase.after = phase.steps - side;
  return phase;
}

/// A filter for each phase of each output channel, holding the taps that land on that phase.
Filter phase_filter(const Call& call, const Sweeps& sweeps, const Sweeps& windows,
                    std::int64_t groups) {
  Builder& builder = call.builder;
  const View given = builder.stored(call.input(1));
  const int rank = given.rank();
  const std::int64_t depth = given.shape[0] / groups;
  const std::int64_t width = given.shape[1];
  std::int64_t phases = 1;
  for (const Sweep& sweep : sweeps) phases = bounded(phases * sweep.stride, 1, "stride");

  const Symbol output = places(builder, bounded(groups * width, 1, "width") * phases, 0, rank);
  const Symbol channel = groups == 1 ? output.apply(Op::remainder, width) : output / phases;
  const Symbol phase = groups == 1 ? output / width : output.apply(Op::remainder, phases);
  View view{given.buffer, given.offset, {output->shape[0], depth}, {0, given.strides[0]}};
  for (const Sweep& window : windows) view.shape.push_back(window.size);
  view.strides.resize(rank, 0);
  view.shape.insert(view.shape.end(), {groups, width});
  view.strides.insert(view.strides.end(), {depth * given.strides[0], given.strides[1]});
  Values indices{channel / width, channel.apply(Op::remainder, width)};

  Symbol lands(builder, Builder::scalar(1, DataType::boolean));
  for (int axis = 2; axis < rank; ++axis) {
    const Sweep& sweep = sweeps[axis - 2];
    const Sweep& window = windows[axis - 2];
    const Symbol back = window.before - places(builder, window.size, axis, rank) * window.dilation;
    const Symbol distance =
        back * sweep.stride + (phase / (phases /= sweep.stride)).apply(Op::remainder, sweep.stride);
    const Symbol tap = (distance / sweep.dilation).clamp(0, sweep.size - 1);
    lands = lands.apply(Op::minimum, equal(tap * sweep.dilation, distance));
    view.shape.push_back(sweep.size);
    view.strides.push_back(given.strides[axis]);
    indices.push_back(tap);
  }
  Filter filter{
      lands.choose({builder, builder.lookup(view, call.input(1).type, indices)}, 0), {}, groups};
  if (const auto bias = bias_for(call, groups * width)) {
    filter.bias = call.run("Gather", {*bias, channel.reshape({output->shape[0]})});
  }
  return filter;
}

/// As a plain convolution and a shuffle, so that it runs on tensor cores and skips the zeros
/// between the input's pixels.
Values transposed_convolution(Call& call) {
  const Value& x = call.floats(0);
  const Shape& sides = call.floats(1).shape;
  const std::int64_t groups = bounded(call.node.integer("group", 1), 1, "group count");
  require(sides.size() == x.shape.size() && x.rank() > 2 && element_count(sides) > 0 &&
              sides[0] == x.shape[1] && sides[0] % groups == 0,
          "its weights {} do not fit its input {}", to_string(sides), to_string(x.shape));
  const Sweeps sweeps = transposed_sweeps(call, {sides.begin() + 2, sides.end()});
  Sweeps windows;
  for (const Sweep& sweep : sweeps) {
    windows.push_back(phase_sweep(sweep, x.shape[2 + windows.size()]));
  }
  const Value phases = convolved(call, x, phase_filter(call, sweeps, windows, groups), windows);
  return {interleaved(call.builder, phases, sweeps, groups == 1)};
}

bool blocks_lead(const Node& node) { return choice_of(node, "mode", {"DCR", "CRD"}) == "DCR"; }

Values depth_to_space(Call& call) {
  const Shape& in = call.input(0).shape;
  const std::int64_t block = bounded(call.node.integer("blocksize", 0), 1, "block size");
  require(in.size() == 4 && in[1] % (block * block) == 0, "{} is not in blocks of {}",
          to_string(in), block);
  const auto sweep = [&](int axis) {
    return Sweep{.stride = block, .steps = element_count({in[axis], block})};
  };
  return {interleaved(call.builder, call.input(0), {sweep(2), sweep(3)}, blocks_lead(call.node))};
}

Values space_to_depth(Call& call) {
  Builder& builder = call.builder;
  const Value& x = call.input(0);
  const Shape& in = x.shape;
  const std::int64_t block = bounded(call.node.integer("blocksize", 0), 1, "block size");
  require(in.size() == 4 && in[2] % block == 0 && in[3] % block == 0, "{} is not in blocks of {}",
          to_string(in), block);
  const View blocks = builder.stored(
      builder.reshape(x, {in[0], in[1], in[2] / block, block, in[3] / block, block}));
  const View ordered = transposed(
      blocks, blocks_lead(call.node) ? AxisOrder{0, 3, 5, 1, 2, 4} : AxisOrder{0, 1, 3, 5, 2, 4});
  const View copy =
      builder.stored_as(Builder::value_of(ordered, x.type), builder.program().buffer(blocks).type,
                        call.uses[0].convolution ? AxisOrder{0, 4, 5, 1, 2, 3} : row_major(6));
  return {
      builder.reshape(Builder::value_of(copy, x.type),
                      {in[0], element_count({in[1], block, block}), in[2] / block, in[3] / block})};
}

}  // namespace

Operators shuffling_operators() {
  return {{"ConvTranspose", {Role::convolution, transposed_convolution}},
          {"DepthToSpace", {Role::keeps_axes, depth_to_space, blocks_lead}},
          {"SpaceToDepth", {Role::keeps_axes, space_to_depth, blocks_lead}}};
}

}  // namespace framewell::graph
