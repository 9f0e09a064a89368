#include <framewell/tensor.hpp>

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell {

std::int64_t size_of(DataType type) noexcept {
  using enum DataType;
  switch (type) {
    case float64:
    case int64:
    case uint64:
      return 8;
    case float32:
    case int32:
    case uint32:
      return 4;
    case float16:
    case int16:
    case uint16:
      return 2;
    default:
      return 1;
  }
}

Tensor::Tensor(TensorView view, std::shared_ptr<const void> owner)
    : view_(std::move(view)), owner_(std::move(owner)) {
  if (checked_bytes(view_.type, view_.shape) > 0 && view_.data == nullptr) {
    fail(ErrorCode::invalid_argument, "a tensor of shape {} has no data", to_string(view_.shape));
  }
  if (reinterpret_cast<std::uintptr_t>(view_.data) % size_of(view_.type) != 0) {
    fail(ErrorCode::invalid_argument, "a {} tensor's data is not aligned to {} bytes",
         to_string(view_.type), size_of(view_.type));
  }
  if (view_.strides.empty()) view_.strides = dense_strides(view_.shape);
  if (view_.strides.size() != view_.shape.size()) {
    fail(ErrorCode::invalid_argument, "a tensor has {} axes but {} strides", view_.shape.size(),
         view_.strides.size());
  }
}

Tensor Tensor::make(DataType type, Shape shape,
                    const std::function<void(std::span<std::byte>)>& fill) {
  const auto size = static_cast<std::size_t>(checked_bytes(type, shape));
  const std::shared_ptr<void> bytes(::operator new(size), [](void* p) { ::operator delete(p); });
  fill({static_cast<std::byte*>(bytes.get()), size});
  return Tensor({.type = type, .shape = std::move(shape), .data = bytes.get()}, bytes);
}

bool Tensor::dense() const noexcept {
  std::int64_t expected = 1;
  bool dense = true;
  for (std::size_t axis = view_.shape.size(); axis-- > 0;) {
    dense = dense && (view_.shape[axis] == 1 || view_.strides[axis] == expected);
    expected *= view_.shape[axis];
  }
  return dense || expected == 0;
}

std::span<const std::byte> Tensor::bytes() const {
  if (view_.location.on_gpu() || !dense()) {
    fail(ErrorCode::invalid_argument, "only a dense tensor in host memory can be read as a span");
  }
  return {static_cast<const std::byte*>(view_.data),
          static_cast<std::size_t>(checked_bytes(view_.type, view_.shape))};
}

std::span<const float> Tensor::floats() const {
  if (view_.type != DataType::float32) {
    fail(ErrorCode::invalid_argument, "the tensor is {}, not float32", to_string(view_.type));
  }
  return {static_cast<const float*>(view_.data), bytes().size() / sizeof(float)};
}

}  // namespace framewell
