#pragma once

#include <cmath>
#include <cstdint>

namespace framewell::server::protocol {

/// A float16, for which C++20 has no type.
struct Half {
  static constexpr int infinite = 0x7c00;

  /// The nearest, and the even one in a tie.
  static Half nearest(double value) {
    const double size = std::abs(value);
    int magnitude = std::isnan(value) ? 0x7e00 : infinite;
    if (size < 65520) {
      const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
      magnitude =
          ((exponent + 14) << 10) + static_cast<int>(std::rint(std::ldexp(size, 10 - exponent)));
    }
    return {static_cast<std::uint16_t>(magnitude | (std::signbit(value) ? 0x8000 : 0))};
  }

  float value() const {
    const int exponent = (bits & infinite) >> 10;
    const auto fraction = static_cast<float>(bits & 0x3ff);
    float size = exponent == 0 ? fraction * 0x1p-24F : std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
    return (bits & 0x8000) != 0 ? -size : size;
  }

  std::uint16_t bits = 0;
};

}  // namespace framewell::server::protocol
