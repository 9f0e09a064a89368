#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/expr.hpp"

namespace framewell::cuda {

/// What `quick_formula` calls.
inline constexpr std::string_view quick_functions = R"cuda(
__device__ __forceinline__ float quick_silu(float x) {
  float curve;
  asm("tanh.approx.f32 %0, %1;" : "=f"(curve) : "f"(0.5f * x));
  return fmaf(0.5f * x, curve, 0.5f * x);
}
#if __CUDA_ARCH__ >= 800
__device__ __forceinline__ float quick_least(float a, float b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
__device__ __forceinline__ float quick_most(float a, float b) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
#else
#define quick_least least
#define quick_most most
#endif
)cuda";

/// As `formula`, for an activation that is stored as float16, whose rounding hides the difference.
/// A narrow layer has only some twenty instructions for each result before they, and not memory,
/// set its time.
std::string quick_formula(const graph::Term& term, const std::vector<std::string>& args);

}  // namespace framewell::cuda
