#include "graph/operators/remap.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/elements.hpp"
#include "graph/operators/call.hpp"

namespace framewell::graph {

Value remapped(Builder& builder, const View& source, DataType type, const Remap& remap) {
  if (remap.empty()) return Builder::value_of(source, type);
  View view = source;
  std::vector<Value> indices;
  for (const auto& [axis, positions] : remap) {
    view.shape.push_back(source.shape[axis]);
    view.strides.push_back(source.strides[axis]);
    view.shape[axis] = std::ssize(positions);
    view.strides[axis] = 0;
    indices.push_back(along_axis(builder, DataType::int32, {positions.begin(), positions.end()},
                                 axis, source.rank()));
  }
  return builder.lookup(view, type, indices);
}

Value along_axis(Builder& builder, DataType type, const std::vector<double>& table, int axis,
                 int rank) {
  Shape shape(rank, 1);
  shape[axis] = std::ssize(table);
  return builder.constant(tensor_of(type, shape, table));
}

Symbol places(Builder& builder, std::int64_t side, int axis, int rank) {
  if (side > 1 << 24) fail(ErrorCode::unsupported, "a side of {} is too long to number", side);
  std::vector<double> table(side);
  std::iota(table.begin(), table.end(), 0);
  return {builder, along_axis(builder, DataType::int32, table, axis, rank)};
}

Symbol shifted(Builder& builder, const Value& x, int axis, std::int64_t by, double fill) {
  const Symbol from = places(builder, x.shape[axis], axis, x.rank()) - by;
  const Symbol inside = from.clamp(0, x.shape[axis] - 1);
  return equal(from, inside)
      .choose({builder, gathered_along(builder, x, inside, axis, x.shape)}, fill);
}

Value gathered_along(Builder& builder, const Value& x, const Value& indices, int axis,
                     const Shape& shape) {
  View view = builder.stored(x);
  view.shape = shape;
  view.shape.push_back(x.shape[axis]);
  view.strides.push_back(std::exchange(view.strides[axis], 0));
  return builder.lookup(view, x.type, {indices});
}

Symbol cubic_weight(const Symbol& distance, double a) {
  const Symbol& d = distance;
  return (d <= 1).choose(((a + 2) * d - (a + 3)) * d * d + 1, a * (((d - 5) * d + 8) * d - 4));
}

void check_indices(Builder& builder, const Value& indices, std::int64_t side) {
  require(!is_float(indices.type), "its indices are {}", to_string(indices.type));
  require(side > 0 || element_count(indices.shape) == 0, "it indexes an empty tensor");
  if (!builder.is_constant(indices)) return;
  // A broadcast axis repeats its values, and may be far longer than any memory.
  View view = builder.stored(indices);
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.strides[axis] == 0) view.shape[axis] = std::min<std::int64_t>(view.shape[axis], 1);
  }
  const Tensor known = builder.tensor(Builder::value_of(view, indices.type), "indices");
  for (const std::int64_t index : elements_of<std::int64_t>(known)) {
    require(index >= -side && index < side, "index {} is outside a side of {}", index, side);
  }
}

}  // namespace framewell::graph
