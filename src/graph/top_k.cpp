#include "graph/top_k.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/elements.hpp"
#include "core/shape.hpp"

namespace framewell::graph {
namespace {

template <typename Less>
Tensor places_by(Shape shape, int axis, std::int64_t k, Less precedes) {
  const std::int64_t side = shape[axis];
  const std::int64_t gap = dense_strides(shape)[axis];
  shape[axis] = k;
  Shape places(element_count(shape));
  Shape order(places.empty() ? 0 : side);
  for (std::int64_t row = 0; row * k < std::ssize(places); ++row) {
    const std::int64_t first = row / gap * side * gap + row % gap;
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
      return precedes(first + a * gap, first + b * gap);
    });
    for (std::int64_t i = 0; i < k; ++i) places[(row / gap * k + i) * gap + row % gap] = order[i];
  }
  return tensor_of(DataType::int64, shape, places);
}

}  // namespace

Tensor top_places(const Tensor& input, int axis, std::int64_t k, bool largest) {
  const bool floating = is_float(input.type());
  const auto reals = floating ? elements_of<double>(input) : std::vector<double>();
  const Shape wholes = floating ? Shape() : elements_of<std::int64_t>(input);
  return places_by(input.shape(), axis, k, [&](std::int64_t a, std::int64_t b) {
    if (largest) std::swap(a, b);
    if (floating) return reals[a] < reals[b] || (std::isnan(reals[b]) && !std::isnan(reals[a]));
    if (input.type() != DataType::uint64) return wholes[a] < wholes[b];
    return static_cast<std::uint64_t>(wholes[a]) < static_cast<std::uint64_t>(wholes[b]);
  });
}

}  // namespace framewell::graph
