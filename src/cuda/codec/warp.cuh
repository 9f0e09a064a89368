#pragma once

#include <cstdint>

/// Steps that all 32 threads of a warp take together.
namespace framewell::cuda {

inline constexpr unsigned whole_warp = 0xFFFFFFFF;

template <typename T, typename Join>
__device__ __forceinline__ T across_warp(T value, Join join) {
  for (int step = 16; step > 0; step /= 2) {
    value = join(value, __shfl_xor_sync(whole_warp, value, step));
  }
  return value;
}

template <typename T>
__device__ __forceinline__ T warp_sum(T value) {
  return across_warp(value, [](T a, T b) { return a + b; });
}

template <typename T>
__device__ __forceinline__ T warp_max(T value) {
  return across_warp(value, [](T a, T b) { return max(a, b); });
}

/// Of this lane and those before it.
__device__ __forceinline__ std::uint32_t running_sum(std::uint32_t value, int lane) {
  for (int step = 1; step < 32; step *= 2) {
    const std::uint32_t before = __shfl_up_sync(whole_warp, value, step);
    if (lane >= step) value += before;
  }
  return value;
}

/// The value of the lane before, and `edge` for the first.
__device__ __forceinline__ std::uint32_t from_left(std::uint32_t value, std::uint32_t edge,
                                                   int lane) {
  const std::uint32_t left = __shfl_up_sync(whole_warp, value, 1);
  return lane == 0 ? edge : left;
}

}  // namespace framewell::cuda
