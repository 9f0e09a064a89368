#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/elements.hpp"
#include "core/host_device.hpp"

/// The sampling maths is small functions in long loops, more of them than GCC inlines unasked.
#ifdef __CUDACC__
#define FRAMEWELL_SPATIAL FRAMEWELL_HOST_DEVICE
#else
#define FRAMEWELL_SPATIAL [[gnu::always_inline]] inline
#endif

namespace framewell::warp {

/// One image or volume. Axes are always (z, y, x), and an image has one slice.
struct Array {
  std::byte* data = nullptr;
  DataType type = DataType::float32;
  int channels = 1;
  int side[3] = {1, 1, 1};
  std::int64_t stride[3] = {};  ///< In bytes, as is the next.
  std::int64_t channel_stride = 0;
};

FRAMEWELL_SPATIAL std::byte* address_of(const Array& array, unsigned z, unsigned y, unsigned x) {
  return array.data + z * array.stride[0] + y * array.stride[1] + x * array.stride[2];
}

struct Half {
  std::uint16_t bits;
};

/// As a float, or as an int for whole numbers that must stay exact.
template <typename Number, typename Stored>
FRAMEWELL_SPATIAL Number read_as(const std::byte* address) {
  if constexpr (std::is_same_v<Stored, Half>) {
    const auto bits = read_as<std::uint16_t, std::uint16_t>(address);
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    return half_to_float(bits);
#endif
  } else {
#ifdef __CUDA_ARCH__
    return static_cast<Number>(__ldg(reinterpret_cast<const Stored*>(address)));
#else
    return static_cast<Number>(*reinterpret_cast<const Stored*>(address));
#endif
  }
}

/// Calls `visit` with a value of the stored type. One branch for a group of loads costs little, and
/// saves compiling every kernel for every type.
template <typename Number, typename Visit>
FRAMEWELL_SPATIAL void with_stored_type(DataType type, const Visit& visit) {
  if constexpr (std::is_same_v<Number, float>) {
    if (type == DataType::float32) [[likely]] {
      return visit(float{});
    }
    if (type == DataType::float16) return visit(Half{});
  }
  if (type == DataType::uint8) return visit(std::uint8_t{});
  if (type == DataType::int16) return visit(std::int16_t{});
  if (type == DataType::uint16) return visit(std::uint16_t{});
  visit(std::int32_t{});
}

template <typename Number, int Count>
FRAMEWELL_SPATIAL void read(DataType type, const std::byte* const (&at)[Count],
                            Number (&values)[Count]) {
  with_stored_type<Number>(type, [&](auto stored) {
    for (int i = 0; i < Count; ++i) values[i] = read_as<Number, decltype(stored)>(at[i]);
  });
}

FRAMEWELL_SPATIAL int to_whole(int value) { return value; }

/// Halves go away from zero, as in SciPy. NaN gives zero.
FRAMEWELL_SPATIAL int to_whole(float value) {
  if (!(value > -0x1p31F && value < 0x1p31F)) {
    return value > 0 ? INT32_MAX : value < 0 ? INT32_MIN : 0;
  }
  const int whole = static_cast<int>(value);
  const float rest = value - static_cast<float>(whole);
  return whole + static_cast<int>(rest >= 0.5F) - static_cast<int>(rest <= -0.5F);
}

template <typename Stored>
FRAMEWELL_SPATIAL void write_as(std::byte* address, Stored value) {
  *reinterpret_cast<Stored*>(address) = value;
}

template <typename Number>
FRAMEWELL_SPATIAL void write(DataType type, std::byte* address, Number value) {
  if (type == DataType::float32) [[likely]] {
    return write_as(address, static_cast<float>(value));
  }
  if (type == DataType::float16) {
#ifdef __CUDA_ARCH__
    std::uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(static_cast<float>(value)));
    return write_as(address, bits);
#else
    return write_as(address, float_to_half(static_cast<float>(value)));
#endif
  }
  const int whole = to_whole(value);
  if (type == DataType::uint8) return write_as<std::uint8_t>(address, std::clamp(whole, 0, 255));
  if (type == DataType::int32) return write_as(address, whole);
  const int least = type == DataType::int16 ? INT16_MIN : 0;
  write_as<std::uint16_t>(address, std::clamp(whole, least, least + UINT16_MAX));
}

}  // namespace framewell::warp
