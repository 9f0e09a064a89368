#include "graph/operators/remap.hpp"

#include "core/elements.hpp"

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
  Shape shape(rank - axis, 1);
  shape[0] = std::ssize(table);
  return builder.constant(tensor_of(type, shape, table));
}

}  // namespace framewell::graph
