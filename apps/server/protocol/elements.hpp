#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <framewell/tensor.hpp>

#include "server/protocol/half.hpp"

namespace framewell::server::protocol {

inline constexpr std::string_view bytes_datatype = "BYTES";

/// The protocol's name for it, as "FP32".
std::string_view datatype_of(DataType type);
std::optional<DataType> type_named(std::string_view datatype);

/// Of a shape that is known to be within the limits.
std::int64_t count_of(std::span<const std::int64_t> shape);

/// For messages.
std::string shape_text(const Shape& shape);
/// A client's text for a message: in quotes, printable, and cut short.
std::string in_quotes(std::string_view text);

/// Calls `use` with a value of the C++ type of the elements.
template <typename Use>
auto with_element_type(DataType type, const Use& use) {
  switch (type) {
    case DataType::float32:
      return use(float{});
    case DataType::float16:
      return use(Half{});
    case DataType::float64:
      return use(double{});
    case DataType::int8:
      return use(std::int8_t{});
    case DataType::int16:
      return use(std::int16_t{});
    case DataType::int32:
      return use(std::int32_t{});
    case DataType::int64:
      return use(std::int64_t{});
    case DataType::uint8:
      return use(std::uint8_t{});
    case DataType::uint16:
      return use(std::uint16_t{});
    case DataType::uint32:
      return use(std::uint32_t{});
    case DataType::uint64:
      return use(std::uint64_t{});
    case DataType::boolean:
      break;
  }
  return use(bool{});
}

template <typename T>
std::span<const T> elements_in(const Tensor& tensor) {
  return {static_cast<const T*>(tensor.view().data), tensor.bytes().size() / sizeof(T)};
}

/// A new tensor, whose elements `fill` writes.
template <typename T, typename Fill>
Tensor filled_tensor(DataType type, Shape shape, const Fill& fill) {
  return Tensor::make(type, std::move(shape), [&](std::span<std::byte> bytes) {
    fill(std::span(reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)));
  });
}

/// An element as something that can be compared and printed.
template <typename T>
T number_of(T element) {
  return element;
}
inline float number_of(Half element) { return element.value(); }

}  // namespace framewell::server::protocol
