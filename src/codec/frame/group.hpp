#pragma once

#include <bit>
#include <type_traits>

#include "codec/frame/tiling.hpp"

/// A group must stay in registers, and GCC does not unroll these loops by itself.
#ifdef __CUDACC__
#define FRAMEWELL_UNROLL
#else
#define FRAMEWELL_UNROLL _Pragma("GCC unroll 4")
#endif

namespace framewell::codec {

/// One row of a strip. Each sample lies at the top of its word, so sums wrap at any depth.
using Group = std::array<std::uint32_t, strip_width>;

/// Added to a difference of samples, so that small ones of either sign are neighbours.
inline constexpr std::uint32_t centre = 1U << 31;

template <typename Sample>
inline constexpr int sample_bits = 8 * sizeof(Sample);

/// A group as it lies in memory.
template <typename Sample>
using Cell = std::conditional_t<sizeof(Sample) == 1, std::uint32_t, std::uint64_t>;

/// Of a cell whose samples have `depth` bits, at the bottom.
template <typename Sample>
FRAMEWELL_HOST_DEVICE Group group_of(Cell<Sample> cell, int depth = sample_bits<Sample>) {
  Group group;
  FRAMEWELL_UNROLL
  for (int i = 0; i < strip_width; ++i) {
    group[i] = static_cast<std::uint32_t>(cell >> (i * sample_bits<Sample>)) << (32 - depth);
  }
  return group;
}

template <typename Sample>
FRAMEWELL_HOST_DEVICE Cell<Sample> cell_of(const Group& group) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Sample) == 1) {
    return __byte_perm(__byte_perm(group[0], group[1], 0x73), __byte_perm(group[2], group[3], 0x73),
                       0x5410);
  }
#endif
  Cell<Sample> cell = 0;
  FRAMEWELL_UNROLL
  for (int i = 0; i < strip_width; ++i) {
    cell |= Cell<Sample>{group[i] >> (32 - sample_bits<Sample>)} << (i * sample_bits<Sample>);
  }
  return cell;
}

FRAMEWELL_HOST_DEVICE Group difference(Group group, const Group& from) {
  FRAMEWELL_UNROLL
  for (int i = 0; i < strip_width; ++i) group[i] += centre - from[i];
  return group;
}

FRAMEWELL_HOST_DEVICE Group undo_difference(Group group, const Group& from) {
  FRAMEWELL_UNROLL
  for (int i = 0; i < strip_width; ++i) group[i] += centre + from[i];
  return group;
}

FRAMEWELL_HOST_DEVICE int leading_zeros(std::uint32_t value) {
#ifdef __CUDA_ARCH__
  return __clz(static_cast<int>(value));
#else
  return std::countl_zero(value);
#endif
}

}  // namespace framewell::codec
