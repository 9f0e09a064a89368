#include "core/shape.hpp"

#include <cstring>

#include <framewell/limits.hpp>

#include "core/fail.hpp"

namespace framewell {

std::int64_t element_count(const Shape& shape) {
  std::int64_t count = 1;
  std::int64_t extent = 1;  // Without the empty sides, which would hide an overflow of strides.
  for (const std::int64_t side : shape) {
    if (side < 0) fail(ErrorCode::invalid_argument, "a shape has the negative side {}", side);
    if (side > 0 && __builtin_mul_overflow(extent, side, &extent)) {
      fail(ErrorCode::limit_exceeded, "the shape {} has too many elements", to_string(shape));
    }
    count *= side;
  }
  return count;
}

void check_rank(const Shape& shape) {
  if (shape.size() > limits::tensor_rank) {
    fail(ErrorCode::limit_exceeded, "a tensor has {} axes, and the limit is {}", shape.size(),
         limits::tensor_rank);
  }
}

std::int64_t checked_bytes(DataType type, const Shape& shape) {
  check_rank(shape);
  const std::int64_t count = element_count(shape);
  if (count > limits::tensor_bytes / size_of(type)) {
    fail(ErrorCode::limit_exceeded, "a {} tensor of shape {} is past the limit of {} GiB",
         to_string(type), to_string(shape), limits::tensor_bytes >> 30);
  }
  return count * size_of(type);
}

Shape dense_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;) {
    strides[axis - 1] = strides[axis] * shape[axis];
  }
  return strides;
}

std::string to_string(const Shape& shape) {
  std::string text = "[";
  for (const std::int64_t side : shape) {
    if (text.size() > 1) text += ',';
    text += side < 0 ? "?" : std::to_string(side);
  }
  return text + ']';
}

void copy_dense(const Tensor& tensor, void* destination) {
  const std::int64_t size = size_of(tensor.type());
  const auto* from = static_cast<const std::byte*>(tensor.view().data);
  auto* to = static_cast<std::byte*>(destination);
  Shape shape = tensor.shape();
  const Shape& strides = tensor.view().strides;
  if (element_count(shape) == 0) return;

  std::int64_t run = 1;
  while (!shape.empty() && (shape.back() == 1 || strides[shape.size() - 1] == run)) {
    run *= shape.back();
    shape.pop_back();
  }
  for_each_offset(shape, strides, [&](std::int64_t offset) {
    std::memcpy(to, from + offset * size, run * size);
    to += run * size;
  });
}

Tensor slice_rows(const Tensor& tensor, std::int64_t first, std::int64_t count) {
  TensorView view = tensor.view();
  view.data =
      static_cast<const std::byte*>(view.data) + first * view.strides.at(0) * size_of(view.type);
  view.shape[0] = count;
  return Tensor(std::move(view), tensor.owner());
}

}  // namespace framewell
