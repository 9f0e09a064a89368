#include <algorithm>
#include <cmath>

#include "core/elements.hpp"
#include "graph/operators/registry.hpp"
#include "graph/operators/remap.hpp"
#include "graph/operators/window.hpp"

namespace framewell::graph {
namespace {

Values shape(Call& call) {
  const Shape& sides = call.input(0).shape;
  const std::int64_t rank = std::ssize(sides);
  const auto place = [&](std::int64_t axis) {
    return std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const std::int64_t start = place(call.node.integer("start", 0));
  const std::int64_t end = std::max(start, place(call.node.integer("end", rank)));
  return {call.builder.integers({sides.begin() + start, sides.begin() + end})};
}

Values constant_of_shape(Call& call) {
  const Tensor fill = call.node.get("value", tensor_of<float>(DataType::float32, {1}, {0}));
  const Value one = call.builder.reshape(call.builder.constant(fill), {});
  return {
      Builder::value_of(broadcast(call.builder.stored(one), call.integers(0, "shape")), one.type)};
}

Values range(Call& call) {
  const auto scalar = [&](std::size_t index) {
    const std::vector<double> values = call.numbers(index, "bounds");
    require(values.size() == 1 && std::isfinite(values[0]), "its bounds must be finite scalars");
    return values[0];
  };
  const double start = scalar(0);
  const double step = scalar(2);
  require(step != 0, "its step is 0");
  const auto count =
      static_cast<std::int64_t>(std::clamp(std::ceil((scalar(1) - start) / step), 0.0, 0x1p60));
  if (count > 1 << 24) fail(ErrorCode::unsupported, "its {} values are too many to fold", count);
  std::vector<double> values(count);
  for (std::int64_t i = 0; i < count; ++i) values[i] = start + static_cast<double>(i) * step;
  return {call.builder.constant(tensor_of(call.input(0).type, {count}, values))};
}

Values size(Call& call) {
  return {call.builder.reshape(call.builder.integers({element_count(call.input(0).shape)}), {})};
}

Values eye_like(Call& call) {
  const Shape& sides = call.input(0).shape;
  require(sides.size() == 2, "its input {} is not a matrix", to_string(sides));
  const auto diagonal = std::clamp<std::int64_t>(call.node.integer("k", 0), -(1 << 30), 1 << 30);
  return {
      equal(places(call.builder, sides[0], 0, 2) + diagonal, places(call.builder, sides[1], 1, 2))
          .as(type_attribute(call.node, "dtype").value_or(call.input(0).type))};
}

Values one_hot(Call& call) {
  Builder& builder = call.builder;
  const int rank = call.input(0).rank() + 1;
  const int axis = axis_of(call.node.integer("axis", -1), rank);
  const Shape depth = call.integers(1, "depth");
  require(depth.size() == 1 && call.input(2).shape == Shape{2},
          "it needs one depth and two values");
  const Symbol place =
      places(builder, bounded(depth[0], 1, "depth"), axis, rank).as(DataType::int64);
  const Symbol index(builder, with_axis(builder, call[0].as(DataType::int64), axis));
  const Symbol hot = equal(index, place).apply(Op::maximum, equal(index, place - depth[0]));
  const auto level = [&](int which) {
    return Symbol(builder, call.run("Gather", {call[2], Builder::scalar(which, DataType::int64)}));
  };
  return {hot.choose(level(1), level(0))};
}

}  // namespace

Operators generator_operators() {
  return {{"ConstantOfShape", {Role::other, constant_of_shape}},
          {"EyeLike", {Role::shape_only, eye_like}},
          {"OneHot", {Role::other, one_hot}},
          {"Range", {Role::other, range}},
          {"Shape", {Role::shape_only, shape}},
          {"Size", {Role::shape_only, size}}};
}

}  // namespace framewell::graph
