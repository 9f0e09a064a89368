#include <algorithm>
#include <cmath>

#include "core/elements.hpp"
#include "graph/operators/registry.hpp"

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

}  // namespace

Operators generator_operators() {
  return {{"ConstantOfShape", {Role::other, constant_of_shape}},
          {"Range", {Role::other, range}},
          {"Shape", {Role::shape_only, shape}}};
}

}  // namespace framewell::graph
