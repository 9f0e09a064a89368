#pragma once

#include <string_view>

namespace framewell::cuda {

/// Stands before every generated kernel. It includes nothing, so NVRTC needs no toolkit headers.
inline constexpr std::string_view kernel_prelude = R"cuda(
#define LANES(n) _Pragma("unroll") for (int l = 0; l < (n); ++l)

using Int8 = signed char;
using Int64 = long long;
using Uint8 = unsigned char;
using Uint16 = unsigned short;
using Uint64 = unsigned long long;

// From compute capability 9.0 a kernel starts while the one before it still runs, and waits here.
// The compiler may move a load through a __restrict__ pointer above this.
__device__ __forceinline__ void await_inputs() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

struct Half {
  unsigned short bits;
  Half() = default;
  __device__ explicit Half(float x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); }
  __device__ explicit operator float() const {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
  }
};

// Raises a flag, when its thread ends, if it was shown a number that float16 cannot hold.
struct RangeWatch {
  unsigned* flag;
  bool passed = false;
  __device__ void see(float x) { passed |= !(fabsf(x) < 65520.0f); }
  template <int N> __device__ void see(const float (&lanes)[N]) { LANES(N) see(lanes[l]); }
  __device__ ~RangeWatch() { if (passed && flag) *flag = 1; }
};

template <typename T, int N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Pack { T lane[N]; };

template <int stride, bool packed, typename T, int N, typename Stored>
__device__ __forceinline__ void fetch(T (&to)[N], const Stored* from) {
  if constexpr (packed) {
    const Pack<Stored, N> pack = *reinterpret_cast<const Pack<Stored, N>*>(from);
    LANES(N) to[l] = T(pack.lane[l]);
  } else {
    LANES(N) to[l] = T(from[l * stride]);
  }
}

template <int stride, bool packed, typename T, int N, typename Stored>
__device__ __forceinline__ void put(Stored* to, const T (&from)[N]) {
  if constexpr (packed) {
    Pack<Stored, N> pack;
    LANES(N) pack.lane[l] = Stored(from[l]);
    *reinterpret_cast<Pack<Stored, N>*>(to) = pack;
  } else {
    LANES(N) to[l * stride] = Stored(from[l]);
  }
}

template <typename T>
__device__ int inside(T given, int side) {
  const Int64 index = Int64(given) < 0 ? Int64(given) + side : Int64(given);
  return index < 0 ? 0 : index >= side ? side - 1 : int(index);
}

__device__ inline float real(float x) { return x; }
template <typename T> __device__ double real(T x) { return double(x); }

__device__ inline float sigmoid(float x) { return __fdividef(1.0f, 1.0f + __expf(-x)); }
__device__ inline double sigmoid(double x) { return 1 / (1 + exp(-x)); }
template <typename T> __device__ T softplus(T x) { return x > T(20) ? x : log1p(exp(x)); }
template <typename T> __device__ T least(T a, T b) { return a != a || a < b ? a : b; }
template <typename T> __device__ T most(T a, T b) { return a != a || a > b ? a : b; }
)cuda";

}  // namespace framewell::cuda
