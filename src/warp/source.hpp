#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "warp/color.hpp"

namespace framewell::warp {

/// One of the two axes that a viewer sees. A quarter turn exchanges them, and a flip reverses one.
struct SourceAxis {
  int size = 0;
  bool reversed = false;
  bool red_is_odd = false;  ///< A mosaic's red samples lie at odd stored indices.
  int chroma_shift = 0;
  std::array<int, 3> steps{};  ///< Bytes between neighbouring samples of each component.
};

enum class Encoding { yuv8, yuv16, rgb8, rgb16, rgb_float32, mosaic8, mosaic16 };

/// Any frame as three strided components, so that planar, interleaved, packed and turned pictures
/// are all read by the same code. Grey is RGB whose components coincide, and so is a mosaic.
struct Source {
  std::array<const std::byte*, 3> origins{};
  SourceAxis x;
  SourceAxis y;
  Encoding encoding = Encoding::rgb8;
  ColorTransform color;
};

Source source_of(const Frame& frame);

template <typename SampleType, bool is_yuv, bool is_mosaic = false>
struct Encoded {
  using Sample = SampleType;
  static constexpr bool yuv = is_yuv;
  static constexpr bool mosaic = is_mosaic;
};

/// Calls `visit` with an Encoded, so that loops over pixels hold no test of the format.
template <typename Visit>
FRAMEWELL_HOST_DEVICE void with_encoding(Encoding encoding, Visit&& visit) {
  // clang-format off
  switch (encoding) {
    case Encoding::yuv8: return visit(Encoded<std::uint8_t, true>{});
    case Encoding::yuv16: return visit(Encoded<std::uint16_t, true>{});
    case Encoding::rgb8: return visit(Encoded<std::uint8_t, false>{});
    case Encoding::rgb16: return visit(Encoded<std::uint16_t, false>{});
    case Encoding::rgb_float32: return visit(Encoded<float, false>{});
    case Encoding::mosaic8: return visit(Encoded<std::uint8_t, false, true>{});
    case Encoding::mosaic16: return visit(Encoded<std::uint16_t, false, true>{});
  }
  // clang-format on
}

/// Where a shown row or column is stored.
FRAMEWELL_HOST_DEVICE int stored_index(const SourceAxis& axis, int shown) {
  return axis.reversed ? axis.size - 1 - shown : shown;
}

/// Which of a component's samples serves a stored index. Chroma is taken from the nearest.
FRAMEWELL_HOST_DEVICE int sample_index(const SourceAxis& axis, int component, int stored) {
  return component == 0 ? stored : stored >> axis.chroma_shift;
}

/// Moves a component's address along an axis to a stored index.
FRAMEWELL_HOST_DEVICE const std::byte* advance(const std::byte* address, const SourceAxis& axis,
                                               int component, int stored) {
  const int index = sample_index(axis, component, stored);
#ifdef __CUDA_ARCH__
  // Left alone, nvcc multiplies in 64 bits, which made preparation 9% slower on an H200.
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(address) : "r"(index), "r"(axis.steps[component]));
  return address;
#else
  return address + std::int64_t{index} * axis.steps[component];
#endif
}

}  // namespace framewell::warp
