#include "graph/view.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell::graph {

AxisOrder row_major(int rank) {
  AxisOrder order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

AxisOrder channels_last(int rank) {
  AxisOrder order = row_major(rank);
  if (rank > 2) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

AxisOrder order_of(const View& view) {
  AxisOrder order = row_major(view.rank());
  AxisOrder places;
  for (const int axis : order) {
    if (view.shape[axis] > 1 && view.strides[axis] != 0) places.push_back(axis);
  }
  AxisOrder sorted = places;
  std::stable_sort(sorted.begin(), sorted.end(), [&](int a, int b) {
    return std::abs(view.strides[a]) > std::abs(view.strides[b]);
  });
  for (std::size_t i = 0; i < places.size(); ++i) order[places[i]] = sorted[i];
  return order;
}

Shape strides_for(const Shape& shape, const AxisOrder& order) {
  Shape strides(shape.size());
  std::int64_t stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    strides[*axis] = stride;
    stride *= shape[*axis];
  }
  return strides;
}

std::int64_t footprint(const View& view) {
  std::int64_t count = 1;
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.strides[axis] != 0 || view.shape[axis] == 0) count *= view.shape[axis];
  }
  return count;
}

bool same_elements(const View& a, const View& b) {
  if (a.buffer != b.buffer || a.offset != b.offset || a.shape != b.shape) return false;
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a.shape[axis] > 1 && a.strides[axis] != b.strides[axis]) return false;
  }
  return true;
}

View transposed(const View& view, const AxisOrder& axes) {
  View result{view.buffer, view.offset, {}, {}};
  for (const int axis : axes) {
    result.shape.push_back(view.shape[axis]);
    result.strides.push_back(view.strides[axis]);
  }
  return result;
}

View sliced(View view, int axis, std::int64_t first, std::int64_t count, std::int64_t step) {
  if (count > 0) view.offset += first * view.strides[axis];
  if (count > 1) view.strides[axis] *= step;
  view.shape[axis] = count;
  return view;
}

View broadcast(const View& view, const Shape& shape) {
  if (broadcast_shape(view.shape, shape) != shape) {
    fail(ErrorCode::invalid_model, "{} does not broadcast to {}", to_string(view.shape),
         to_string(shape));
  }
  View result{view.buffer, view.offset, shape, Shape(shape.size(), 0)};
  const int lead = result.rank() - view.rank();
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.shape[axis] == shape[lead + axis]) result.strides[lead + axis] = view.strides[axis];
  }
  return result;
}

std::optional<View> reshaped(const View& view, const Shape& shape) {
  View result{view.buffer, view.offset, shape, dense_strides(shape)};
  if (element_count(shape) == 0) return result;

  // From the innermost axis outwards, new sides are cut from runs of evenly spaced elements.
  int source = view.rank();
  std::int64_t run = 1;
  std::int64_t stride = 1;
  for (int axis = result.rank() - 1; axis >= 0; --axis) {
    while (run % shape[axis] != 0) {
      --source;
      if (view.shape[source] == 1) continue;
      if (run == 1) stride = view.strides[source];
      if (view.strides[source] != stride * run) return std::nullopt;
      run *= view.shape[source];
    }
    result.strides[axis] = stride;
    stride *= shape[axis];
    run /= shape[axis];
  }
  return result;
}

Shape broadcast_shape(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& other = a.size() >= b.size() ? b : a;
  for (std::size_t i = 0; i < other.size(); ++i) {
    std::int64_t& side = result[result.size() - other.size() + i];
    if (side != other[i] && side != 1 && other[i] != 1) {
      fail(ErrorCode::invalid_model, "the shapes {} and {} do not broadcast", to_string(a),
           to_string(b));
    }
    if (side == 1) side = other[i];
  }
  return result;
}

}  // namespace framewell::graph
