#include <algorithm>

#include "graph/operators/registry.hpp"
#include "graph/operators/remap.hpp"

namespace framewell::graph {
namespace {

Values gather(Call& call) {
  Builder& builder = call.builder;
  const Value& x = call.input(0);
  const Value& indices = call.input(1);
  const int axis = axis_of(call.node.integer("axis", 0), x.rank());
  const std::int64_t side = x.shape[axis];
  require(!is_float(indices.type), "its indices are {}", to_string(indices.type));

  const View source = builder.stored(x);
  View view = source;
  view.shape.erase(view.shape.begin() + axis);
  view.strides.erase(view.strides.begin() + axis);
  view.shape.insert(view.shape.begin() + axis, indices.shape.begin(), indices.shape.end());
  view.strides.insert(view.strides.begin() + axis, indices.shape.size(), 0);

  if (builder.is_constant(indices)) {
    const Shape known = call.integers(1, "indices");
    for (const std::int64_t index : known) {
      require(index >= -side && index < side, "index {} is outside a side of {}", index, side);
    }
    if (known.size() == 1) {
      view.offset += (known[0] + side) % side * source.strides[axis];
      return {Builder::value_of(view, x.type)};
    }
  }
  Shape aligned = indices.shape;
  aligned.resize(view.shape.size() - axis, 1);
  view.shape.push_back(side);
  view.strides.push_back(source.strides[axis]);
  return {builder.lookup(view, x.type, {builder.reshape(indices, aligned)})};
}

std::int64_t padded_position(const std::string& mode, std::int64_t position, std::int64_t side) {
  const auto wrapped = [&](std::int64_t period) { return (position % period + period) % period; };
  if (mode == "wrap") return wrapped(side);
  if (mode == "reflect" && side > 1) return side - 1 - std::abs(wrapped(2 * side - 2) - (side - 1));
  return std::clamp<std::int64_t>(position, 0, side - 1);
}

Values pad(Call& call) {
  Builder& builder = call.builder;
  const Value& x = call.input(0);
  const std::string mode = call.node.get<std::string>("mode", "constant");
  const Shape pads = call.integers_or_attribute(1, "pads").value_or(Shape{});
  const std::vector<int> axes =
      call.has(3) ? axes_of(call.integers(3, "axes"), x.rank()) : row_major(x.rank());
  require(pads.size() == 2 * axes.size(), "it has {} pads for {} axes", pads.size(), axes.size());
  require(mode == "constant" || mode == "edge" || mode == "reflect" || mode == "wrap",
          "its mode is '{}'", mode);

  Remap remap;
  Values insides;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t side = x.shape[axes[i]];
    const std::int64_t before = bounded(pads[i], -side, "pad");
    const std::int64_t after = bounded(pads[i + axes.size()], -side, "pad");
    if (before == 0 && after == 0) continue;
    // Negative pads crop first, and the border then comes from what is left.
    const std::int64_t cut = std::max<std::int64_t>(-before, 0);
    const std::int64_t left = side - cut + std::min<std::int64_t>(after, 0);
    if (left <= 0) fail(ErrorCode::unsupported, "it pads an empty tensor");
    Shape& positions = remap[axes[i]];
    std::vector<double> inside;
    for (std::int64_t position = -before; position < side + after; ++position) {
      positions.push_back(cut + padded_position(mode, position - cut, left));
      inside.push_back(positions.back() == position ? 1 : 0);
    }
    insides.push_back(along_axis(builder, DataType::boolean, inside, axes[i], x.rank()));
  }
  if (remap.empty()) return {x};

  Value result = remapped(builder, builder.stored(x), x.type, remap);
  if (mode != "constant") return {result};
  const Value fill = call.has(2) ? builder.reshape(call.input(2), {})
                                 : Builder::scalar(call.node.get("value", 0.0F), x.type);
  for (const Value& inside : insides) result = call.apply(Op::select, {inside, result, fill});
  return {result};
}

}  // namespace

Operators indexing_operators() {
  return {{"Gather", {Role::moves_axes, gather}}, {"Pad", {Role::keeps_axes, pad}}};
}

}  // namespace framewell::graph
