#pragma once

#include <string_view>

namespace framewell::cuda {

/// Attention that never stores its scores, after Dao's FlashAttention-2. A warp takes 16 queries
/// through the keys a tile at a time, and rescales its sums whenever a larger score turns up.
/// Before it stand the constants `queries`, `keys`, `depth`, `width`, `warps`, `tile`, `stages`,
/// `nan_is_zero`, `masked` and `scale`, which is positive and multiplies what `score` returns.
inline constexpr std::string_view attention_source = R"cuda(
constexpr int depth_steps = (depth + 15) / 16, width_steps = (width + 15) / 16;
// The 8 more spread a fragment's rows over the banks.
constexpr int key_pitch = depth_steps * 16 + 8, value_pitch = width_steps * 16 + 8;
constexpr int tiles = (keys + tile - 1) / tile;

// Packed means that its rows are whole, aligned vectors of 8.
template <typename T, int row_stride, int column_stride, bool is_packed>
struct Matrix {
  static constexpr int pitch = row_stride, stride = column_stride;
  static constexpr bool packed = is_packed;
  T* data;
  __device__ T* at(int row, int column) const { return data + (row * pitch + column * stride); }
};

__device__ __forceinline__ unsigned two_halves(float low, float high) {
#if __CUDA_ARCH__ >= 800
  unsigned both;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(high), "f"(low));
  return both;
#else
  return Half(low).bits | unsigned(Half(high).bits) << 16;
#endif
}

// Of the scaled difference. It takes one instruction less where no mask can make the terms huge.
__device__ __forceinline__ float exp_of(float x, float less) {
  constexpr float factor = scale * 1.44269504f;
  x = masked ? (x - less) * factor : fmaf(x, factor, -less * factor);
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

__device__ __forceinline__ void multiply_add(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
#else
  LANES(2) asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[2 * l]), "r"(a[2 * l + 1]), "r"(l == 0 ? b0 : b1));
#endif
}

template <bool transposed>
__device__ __forceinline__ void load_fragments(unsigned (&to)[4], const Half* row) {
  const unsigned address = __cvta_generic_to_shared(row);
  if constexpr (transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address));
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address));
  }
}

// Starts to copy a tile of keys or values, with zeros past their ends.
template <int columns, int pitch, typename From>
__device__ __forceinline__ void stage_tile(Half* to, From from, int first) {
  constexpr unsigned vectors = pitch / 8 - 1, rows_at_once = 32 * warps / vectors;
  const int row = threadIdx.x / vectors, column = threadIdx.x % vectors * 8;
  if (row >= rows_at_once) return;
#pragma unroll(From::packed ? 16 : 1)
  for (int down = 0; down < tile; down += rows_at_once) {
    if (down + rows_at_once > tile && row + down >= tile) break;
    const bool inside = first + row + down < keys && column < columns;
    const Half* source = from.at(first + row, column) + down * From::pitch;
    Half* place = to + (row * pitch + column) + down * pitch;
    if constexpr (From::packed && __CUDA_ARCH__ >= 800) {
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                   :: "r"(unsigned(__cvta_generic_to_shared(place))), "l"(source), "r"(inside ? 16 : 0) : "memory");
    } else {
      Pack<Half, 8> pack;
      LANES(8) pack.lane[l].bits = inside && column + l < columns ? source[l * From::stride].bits : 0;
      *reinterpret_cast<Pack<Half, 8>*>(place) = pack;
    }
  }
}

// A thread's share of a warp's 16 queries: rows `row` and `row + 8`, and of every 8 columns the two
// from `column`.
struct Share {
  int row, column;
  unsigned query[depth_steps][4];
  float sum[2 * width_steps][4], peak[2], total[2];

  template <typename Query>
  __device__ __forceinline__ void start(Query from) {
#pragma unroll
    for (int step = 0; step < depth_steps; ++step) {
      LANES(4) {
        const int at = step * 16 + l / 2 * 8 + column;
        const Half* source = from.at(min(row + l % 2 * 8, queries - 1), at);
        if constexpr (Query::packed) {
          query[step][l] = at < depth ? *reinterpret_cast<const unsigned*>(source) : 0;
        } else {
          query[step][l] = (at < depth ? source[0].bits : 0u) | (at + 1 < depth ? source[Query::stride].bits : 0u) << 16;
        }
      }
    }
    LANES(8 * width_steps) sum[l / 4][l % 4] = 0;
    LANES(2) peak[l] = -3.402823466e38f, total[l] = 0;
  }

  template <int count, typename Score>
  __device__ __forceinline__ void take(const Half* key, const Half* value, int first, Score score) {
    constexpr int steps = (count + 15) / 16;
    const int lane = threadIdx.x % 32;
    float s[2 * steps][4] = {};
    unsigned b[4];
    key += (lane / 16 * 8 + lane % 8) * key_pitch + lane / 8 % 2 * 8;
    LANES(depth_steps * steps) {
      load_fragments<false>(b, key + (l % steps * key_pitch + l / steps) * 16);
      multiply_add(s[l % steps * 2], query[l / steps], b[0], b[1]);
      multiply_add(s[l % steps * 2 + 1], query[l / steps], b[2], b[3]);
    }

    float top[2] = {peak[0], peak[1]};
    LANES(8 * steps) {
      const int at = l / 4 * 8 + l % 2 + column;
      float& x = s[l / 4][l % 4];
      const bool inside = l / 4 * 8 + 8 <= count || at < count;
      x = inside ? score(x, min(row + l / 2 % 2 * 8, queries - 1), first + at) : __uint_as_float(0xff800000u);
      top[l / 2 % 2] = fmaxf(top[l / 2 % 2], x);
    }
    float fade[2];
    LANES(2) {
      top[l] = fmaxf(top[l], __shfl_xor_sync(~0u, top[l], 1));
      top[l] = fmaxf(top[l], __shfl_xor_sync(~0u, top[l], 2));
      fade[l] = exp_of(peak[l] - top[l], 0);
      peak[l] = top[l];
      total[l] *= fade[l];
    }
    LANES(8 * width_steps) sum[l / 4][l % 4] *= fade[l / 2 % 2];
    LANES(8 * steps) total[l / 2 % 2] += s[l / 4][l % 4] = exp_of(s[l / 4][l % 4], top[l / 2 % 2]);

    value += lane % 16 * value_pitch + lane / 16 * 8;
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      unsigned weights[4];
      LANES(4) weights[l] = two_halves(s[2 * step + l / 2][l % 2 * 2], s[2 * step + l / 2][l % 2 * 2 + 1]);
      LANES(width_steps) {
        load_fragments<true>(b, value + (step * value_pitch + l) * 16);
        multiply_add(sum[2 * l], weights, b[0], b[1]);
        multiply_add(sum[2 * l + 1], weights, b[2], b[3]);
      }
    }
  }

  template <typename Output>
  __device__ __forceinline__ void finish(Output to, RangeWatch& watch) {
    LANES(2) {
      total[l] += __shfl_xor_sync(~0u, total[l], 1);
      total[l] += __shfl_xor_sync(~0u, total[l], 2);
      total[l] = nan_is_zero && total[l] == 0 ? 0 : __fdividef(1, total[l]);
    }
    LANES(8 * width_steps) watch.see(sum[l / 4][l % 4] *= total[l / 2 % 2]);
    if constexpr (Output::packed && sizeof *to.data == 2 && width % 16 == 0) {
      // Neighbours swap two columns, so that four threads fill a sector.
      const bool odd = threadIdx.x % 2;
      LANES(2 * width_steps) {
        const unsigned near = two_halves(sum[l / 2 * 2][l % 2 * 2], sum[l / 2 * 2][l % 2 * 2 + 1]);
        const unsigned far = two_halves(sum[l / 2 * 2 + 1][l % 2 * 2], sum[l / 2 * 2 + 1][l % 2 * 2 + 1]);
        const unsigned got = __shfl_xor_sync(~0u, odd ? near : far, 1);
        if (row + l % 2 * 8 >= queries) continue;
        asm volatile("st.v2.u32 [%0], {%1, %2};" :: "l"(to.at(row + l % 2 * 8, column + odd * 6) + l / 2 * 16),
                     "r"(odd ? got : near), "r"(odd ? far : got));
      }
    } else {
      LANES(8 * width_steps) {
        const int down = row + l / 2 % 2 * 8, at = l / 4 * 8 + l % 2 + column;
        if (down < queries && at < width) put<1, false>(to.at(down, at), {sum[l / 4][l % 4]});
      }
    }
  }
};

template <typename Output, typename Query, typename Key, typename Value, typename Score>
__device__ __forceinline__ void attend(Output output, Query query, Key key, Value value, int first_query,
                                       Score score, RangeWatch& watch) {
  extern __shared__ Pack<Half, 8> room[];
  const auto keys_of = [](int index) { return room->lane + index % stages * tile * (key_pitch + value_pitch); };
  const auto stage = [&](int index) {
    if (index < tiles) {
      stage_tile<depth, key_pitch>(keys_of(index), key, index * tile);
      stage_tile<width, value_pitch>(keys_of(index) + tile * key_pitch, value, index * tile);
    }
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;");
#endif
  };
  const auto await_tile = [] {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" :: "n"(stages - 2) : "memory");
#endif
    __syncthreads();
  };

  first_query += threadIdx.x / 32 * 16;
  Share share;
  share.row = first_query + threadIdx.x % 32 / 4;
  share.column = threadIdx.x % 4 * 2;
  share.start(query);
#pragma unroll 1
  for (int index = 0; index < stages - 1; ++index) stage(index);
#pragma unroll 1
  for (int index = 0; index < keys / tile; ++index) {
    await_tile();
    stage(index + stages - 1);
    if (first_query < queries) share.take<tile>(keys_of(index), keys_of(index) + tile * key_pitch, index * tile, score);
  }
  if constexpr (keys % tile != 0) {
    await_tile();
    const Half* last = keys_of(tiles - 1);
    if (first_query < queries) share.take<keys % tile == 0 ? 1 : keys % tile>(last, last + tile * key_pitch, keys / tile * tile, score);
  }
  if (first_query < queries) share.finish(output, watch);
}
)cuda";

}  // namespace framewell::cuda
