#include "core/elements.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell {
namespace {

struct Half {
  std::uint16_t bits;
};
struct Flag {
  std::uint8_t byte;
};

template <typename Visit>
auto with_type(DataType type, Visit&& visit) {
  using enum DataType;
  // clang-format off
  switch (type) {
    case float32: return visit(std::type_identity<float>{});
    case float16: return visit(std::type_identity<Half>{});
    case float64: return visit(std::type_identity<double>{});
    case int8: return visit(std::type_identity<std::int8_t>{});
    case int16: return visit(std::type_identity<std::int16_t>{});
    case int32: return visit(std::type_identity<std::int32_t>{});
    case int64: return visit(std::type_identity<std::int64_t>{});
    case uint8: return visit(std::type_identity<std::uint8_t>{});
    case uint16: return visit(std::type_identity<std::uint16_t>{});
    case uint32: return visit(std::type_identity<std::uint32_t>{});
    case uint64: return visit(std::type_identity<std::uint64_t>{});
    default: return visit(std::type_identity<Flag>{});
  }
  // clang-format on
}

template <typename To, typename From>
To convert(From value) {
  if constexpr (std::is_same_v<From, Half>) {
    return convert<To>(half_to_float(value.bits));
  } else if constexpr (std::is_same_v<From, Flag>) {
    return static_cast<To>(value.byte != 0);
  } else if constexpr (std::is_same_v<To, Half>) {
    return {float_to_half(static_cast<float>(value))};
  } else if constexpr (std::is_same_v<To, Flag>) {
    return {static_cast<std::uint8_t>(value != 0)};
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    // Out of range is undefined in C; saturate to 64 bits as a GPU does.
    using Limits = std::numeric_limits<std::int64_t>;
    if (std::isnan(value)) return 0;
    if (std::abs(value) < 0x1p63) return static_cast<To>(static_cast<std::int64_t>(value));
    return static_cast<To>(value > 0 ? Limits::max() : Limits::min());
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace

float half_to_float(std::uint16_t half) {
  const std::uint32_t sign = (half & 0x8000U) << 16;
  const std::uint32_t rest = (half & 0x7FFFU) << 13;
  if ((half & 0x7C00U) == 0x7C00U) return std::bit_cast<float>(sign | rest | 0x7F800000U);
  return std::bit_cast<float>(sign | rest) * 0x1p112F;
}

std::uint16_t float_to_half(float value) {
  const auto sign =
      static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(value) >> 16) & 0x8000U);
  const float size = std::abs(value);
  if (std::isnan(size)) return sign | 0x7E00U;
  if (size >= 65520.0F) return sign | 0x7C00U;
  if (size < 0x1p-14F) return sign | static_cast<std::uint16_t>(std::lrint(size * 0x1p24F));
  const std::uint32_t bits = std::bit_cast<std::uint32_t>(size) - (112U << 23);
  return sign | static_cast<std::uint16_t>((bits + 0xFFFU + ((bits >> 13) & 1U)) >> 13);
}

template <typename T>
T load_element(DataType type, const void* data, std::int64_t index) {
  return with_type(type, [&]<typename Stored>(std::type_identity<Stored>) {
    return convert<T>(static_cast<const Stored*>(data)[index]);
  });
}

template <typename T>
void store_element(DataType type, void* data, std::int64_t index, T value) {
  with_type(type, [&]<typename Stored>(std::type_identity<Stored>) {
    static_cast<Stored*>(data)[index] = convert<Stored>(value);
  });
}

template <typename T>
std::vector<T> elements_of(const Tensor& tensor) {
  const TensorView& view = tensor.view();
  if (view.location.on_gpu()) fail(ErrorCode::internal, "a GPU tensor was read on the host");
  std::vector<T> elements(element_count(view.shape));
  with_type(view.type, [&]<typename Stored>(std::type_identity<Stored>) {
    const auto* data = static_cast<const Stored*>(view.data);
    T* next = elements.data();
    if (tensor.dense()) {
      std::transform(data, data + elements.size(), next, convert<T, Stored>);
    } else {
      for_each_offset(view.shape, view.strides,
                      [&](std::int64_t offset) { *next++ = convert<T>(data[offset]); });
    }
  });
  return elements;
}

template <typename T>
// NOLINTNEXTLINE(performance-unnecessary-value-param): the check misses a move in a template.
Tensor tensor_of(DataType type, Shape shape, const std::vector<T>& elements) {
  if (element_count(shape) != std::ssize(elements)) {
    fail(ErrorCode::internal, "{} elements do not fill {}", elements.size(), to_string(shape));
  }
  return Tensor::make(type, std::move(shape), [&](std::span<std::byte> bytes) {
    with_type(type, [&]<typename Stored>(std::type_identity<Stored>) {
      std::transform(elements.begin(), elements.end(), reinterpret_cast<Stored*>(bytes.data()),
                     convert<Stored, T>);
    });
  });
}

template float load_element(DataType, const void*, std::int64_t);
template double load_element(DataType, const void*, std::int64_t);
template std::int64_t load_element(DataType, const void*, std::int64_t);
template void store_element(DataType, void*, std::int64_t, float);
template void store_element(DataType, void*, std::int64_t, double);
template void store_element(DataType, void*, std::int64_t, std::int64_t);
template std::vector<float> elements_of(const Tensor&);
template std::vector<double> elements_of(const Tensor&);
template std::vector<std::int64_t> elements_of(const Tensor&);
template Tensor tensor_of(DataType, Shape, const std::vector<float>&);
template Tensor tensor_of(DataType, Shape, const std::vector<double>&);
template Tensor tensor_of(DataType, Shape, const std::vector<std::int64_t>&);

}  // namespace framewell
