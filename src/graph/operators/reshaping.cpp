#include <algorithm>

#include "graph/operators/registry.hpp"

namespace framewell::graph {
namespace {

Values identity(Call& call) { return {call.input(0)}; }

Values dropout(Call& call) {
  if (call.has(2) && call.integers(2, "training mode") != Shape{0}) {
    fail(ErrorCode::unsupported, "it is in training mode");
  }
  return {call.input(0)};
}

Values reshape(Call& call) {
  const Value& x = call.input(0);
  Shape shape = call.integers(1, "shape");
  const bool copies_zeros = call.node.integer("allowzero", 0) == 0;
  for (std::size_t axis = 0; axis < std::min(shape.size(), x.shape.size()); ++axis) {
    if (shape[axis] == 0 && copies_zeros) shape[axis] = x.shape[axis];
  }
  if (const auto open = std::find(shape.begin(), shape.end(), -1); open != shape.end()) {
    *open = 1;
    *open = element_count(x.shape) / std::max<std::int64_t>(element_count(shape), 1);
  }
  return {call.builder.reshape(x, shape)};
}

Values flatten(Call& call) {
  const Value& x = call.input(0);
  const std::int64_t axis = call.node.integer("axis", 1);
  const auto cut = x.shape.begin() + (axis == x.rank() ? axis : axis_of(axis, x.rank()));
  return {call.builder.reshape(
      x, {element_count({x.shape.begin(), cut}), element_count({cut, x.shape.end()})})};
}

Values squeeze(Call& call) {
  const Value& x = call.input(0);
  const std::vector<int> axes =
      axes_of(call.integers_or_attribute(1, "axes").value_or(Shape{}), x.rank());
  Shape shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const bool dropped =
        axes.empty() ? x.shape[axis] == 1 : std::count(axes.begin(), axes.end(), axis) > 0;
    if (!dropped) shape.push_back(x.shape[axis]);
  }
  return {call.builder.reshape(x, shape)};
}

Values unsqueeze(Call& call) {
  const Value& x = call.input(0);
  const Shape given = call.integers_or_attribute(1, "axes").value_or(Shape{});
  std::vector<int> axes = axes_of(given, x.rank() + static_cast<int>(given.size()));
  std::sort(axes.begin(), axes.end());
  Shape shape = x.shape;
  for (const int axis : axes) shape.insert(shape.begin() + axis, 1);
  return {call.builder.reshape(x, shape)};
}

Values transpose(Call& call) {
  const Value& x = call.input(0);
  AxisOrder order = row_major(x.rank());
  std::reverse(order.begin(), order.end());
  if (const auto* perm = call.node.find<Shape>("perm")) order = axes_of(*perm, x.rank());
  require(std::ssize(order) == x.rank(), "its permutation does not fit {}", to_string(x.shape));
  return {Builder::value_of(transposed(call.builder.stored(x), order), x.type)};
}

Values expand(Call& call) {
  const Value& x = call.input(0);
  const Shape shape = broadcast_shape(x.shape, call.integers(1, "shape"));
  return {Builder::value_of(broadcast(call.builder.stored(x), shape), x.type)};
}

Values tile(Call& call) {
  Value x = call.input(0);
  const Shape repeats = call.integers(1, "repeats");
  require(std::ssize(repeats) == x.rank(), "its repeats do not fit {}", to_string(x.shape));
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (repeats[axis] == 1) continue;
    View view = call.builder.stored(x);
    view.shape.insert(view.shape.begin() + axis, bounded(repeats[axis], 0, "repeat"));
    view.strides.insert(view.strides.begin() + axis, 0);
    Shape shape = x.shape;
    shape[axis] *= repeats[axis];
    x = call.builder.reshape(Builder::value_of(view, x.type), shape);
  }
  return {x};
}

}  // namespace

Operators reshaping_operators() {
  return {{"Dropout", {Role::keeps_axes, dropout}},    {"Expand", {Role::moves_axes, expand}},
          {"Flatten", {Role::moves_axes, flatten}},    {"Identity", {Role::keeps_axes, identity}},
          {"Reshape", {Role::moves_axes, reshape}},    {"Squeeze", {Role::moves_axes, squeeze}},
          {"Tile", {Role::moves_axes, tile}},          {"Transpose", {Role::moves_axes, transpose}},
          {"Unsqueeze", {Role::moves_axes, unsqueeze}}};
}

}  // namespace framewell::graph
