#pragma once

#include <cstdint>
#include <string>

#include <framewell/tensor.hpp>

namespace framewell {

/// Throws where a side is negative or the product overflows.
std::int64_t element_count(const Shape& shape);

/// Throws past limits::tensor_rank.
void check_rank(const Shape& shape);

/// Throws past limits::tensor_rank or limits::tensor_bytes.
std::int64_t checked_bytes(DataType type, const Shape& shape);

Shape dense_strides(const Shape& shape);

/// As "[1,3,?,?]".
std::string to_string(const Shape& shape);

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t step) {
  return (value + step - 1) / step;
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return divide_up(value, step) * step;
}

constexpr bool is_float(DataType type) {
  return type == DataType::float32 || type == DataType::float16 || type == DataType::float64;
}

/// Calls `visit` with each element's offset from the first, in row-major order.
template <typename Visit>
void for_each_offset(const Shape& shape, const Shape& strides, Visit&& visit) {
  Shape index(shape.size(), 0);
  std::int64_t offset = 0;
  for (std::int64_t left = element_count(shape); left > 0; --left) {
    visit(offset);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++index[axis] < shape[axis]) break;
      offset -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
}

/// Writes a host tensor's elements densely, whatever its strides.
void copy_dense(const Tensor& tensor, void* destination);

/// Rows [first, first + count) along the first axis, sharing the bytes.
Tensor slice_rows(const Tensor& tensor, std::int64_t first, std::int64_t count);

}  // namespace framewell
