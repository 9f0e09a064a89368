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
  check_indices(builder, indices, side);

  const View source = builder.stored(x);
  View view = source;
  view.shape.erase(view.shape.begin() + axis);
  view.strides.erase(view.strides.begin() + axis);
  view.shape.insert(view.shape.begin() + axis, indices.shape.begin(), indices.shape.end());
  view.strides.insert(view.strides.begin() + axis, indices.shape.size(), 0);

  if (builder.is_constant(indices) && element_count(indices.shape) == 1) {
    view.offset += (call.integers(1, "indices")[0] + side) % side * source.strides[axis];
    return {Builder::value_of(view, x.type)};
  }
  Shape aligned = indices.shape;
  aligned.resize(view.shape.size() - axis, 1);
  view.shape.push_back(side);
  view.strides.push_back(source.strides[axis]);
  return {builder.lookup(view, x.type, {builder.reshape(indices, aligned)})};
}

Values gather_elements(Call& call) {
  const Value& x = call.input(0);
  const Value& indices = call.input(1);
  const int axis = axis_of(call.node.integer("axis", 0), x.rank());
  for (int other = 0; other < x.rank(); ++other) {
    require(indices.rank() == x.rank() && (other == axis || indices.shape[other] <= x.shape[other]),
            "its indices {} do not fit {}", to_string(indices.shape), to_string(x.shape));
  }
  check_indices(call.builder, indices, x.shape[axis]);
  return {gathered_along(call.builder, x, indices, axis, indices.shape)};
}

Values gather_nd(Call& call) {
  Builder& builder = call.builder;
  const Value& x = call.input(0);
  const Shape& given = call.input(1).shape;
  const std::int64_t shared = call.node.integer("batch_dims", 0);
  require(shared >= 0 && shared < std::ssize(given) && given.back() > 0 &&
              given.back() <= x.rank() - shared &&
              std::equal(given.begin(), given.begin() + shared, x.shape.begin()),
          "its indices {} do not fit {}", to_string(given), to_string(x.shape));
  const int last = static_cast<int>(given.size()) - 1;
  const std::int64_t rest = shared + given.back();

  const View source = builder.stored(x);
  View view{source.buffer,
            source.offset,
            {given.begin(), given.end() - 1},
            {source.strides.begin(), source.strides.begin() + shared}};
  view.strides.resize(last, 0);
  Shape aligned = view.shape;
  view.shape.insert(view.shape.end(), source.shape.begin() + rest, source.shape.end());
  view.strides.insert(view.strides.end(), source.strides.begin() + rest, source.strides.end());
  aligned.resize(view.shape.size(), 1);

  const View tuples = builder.stored(call.input(1));
  Values indices;
  for (std::int64_t axis = shared; axis < rest; ++axis) {
    const Value column =
        Builder::value_of(sliced(tuples, last, axis - shared, 1), call.input(1).type);
    check_indices(builder, column, source.shape[axis]);
    indices.push_back(builder.reshape(column, aligned));
    view.shape.push_back(source.shape[axis]);
    view.strides.push_back(source.strides[axis]);
  }
  return {builder.lookup(view, x.type, indices)};
}

Values triangle(Call& call) {
  const Shape& shape = call.input(0).shape;
  require(shape.size() >= 2, "its input {} is not a matrix", to_string(shape));
  const Symbol diagonal =
      call.has(1)
          ? call[1].as(DataType::int64).reshape({}).clamp(-0x1p30, 0x1p30).as(DataType::int32)
          : 0;
  const Symbol edge = places(call.builder, shape.end()[-2], 0, 2) + diagonal;
  const Symbol column = places(call.builder, shape.back(), 1, 2);
  return {
      (call.node.integer("upper", 1) != 0 ? column >= edge : column <= edge).choose(call[0], 0)};
}

std::string pad_mode(const Node& node) {
  return choice_of(node, "mode", {"constant", "edge", "reflect", "wrap"});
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
  const std::string mode = pad_mode(call.node);
  const Shape pads = call.integers_or_attribute(1, "pads").value_or(Shape{});
  const std::vector<int> axes =
      call.has(3) ? axes_of(call.integers(3, "axes"), x.rank()) : row_major(x.rank());
  require(pads.size() == 2 * axes.size(), "it has {} pads for {} axes", pads.size(), axes.size());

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
  return {{"Gather", {Role::moves_axes, gather}},
          {"GatherElements", {Role::other, gather_elements}},
          {"GatherND", {Role::other, gather_nd}},
          {"Pad", {Role::keeps_axes, pad, pad_mode}},
          {"Trilu", {Role::keeps_axes, triangle}}};
}

}  // namespace framewell::graph
