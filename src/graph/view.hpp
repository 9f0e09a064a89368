#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <framewell/tensor.hpp>

namespace framewell::graph {

/// Axes from the outermost in memory to the innermost.
using AxisOrder = std::vector<int>;

/// Part of one item of a buffer, in elements. Reshape, transpose, slice, split and broadcast only
/// make new views, so they cost no kernel.
struct View {
  int buffer = -1;
  std::int64_t offset = 0;
  Shape shape;
  Shape strides;

  int rank() const { return static_cast<int>(shape.size()); }
  bool operator==(const View&) const = default;
};

AxisOrder row_major(int rank);
AxisOrder channels_last(int rank);
/// The order that the view's strides give. Axes that have no say keep their places.
AxisOrder order_of(const View& view);
Shape strides_for(const Shape& shape, const AxisOrder& order);

/// How many different elements it reads: broadcast axes count once.
std::int64_t footprint(const View& view);
/// Whether both name the same elements in the same places, whatever the strides of sides of 1.
bool same_elements(const View& a, const View& b);

View transposed(const View& view, const AxisOrder& axes);
View sliced(View view, int axis, std::int64_t first, std::int64_t count, std::int64_t step = 1);
View broadcast(const View& view, const Shape& shape);
/// Nothing where the strides cannot express it.
std::optional<View> reshaped(const View& view, const Shape& shape);

/// By NumPy's rule.
Shape broadcast_shape(const Shape& a, const Shape& b);

}  // namespace framewell::graph
