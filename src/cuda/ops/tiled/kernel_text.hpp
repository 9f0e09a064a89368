#pragma once

#include <string_view>

namespace framewell::cuda::tiled {

/// Stands before the generated constants, `multiply_group` and `epilogue`.
inline constexpr std::string_view instructions_text = R"cuda(
#define UNROLLED(i, n) _Pragma("unroll") for (int i = 0; i < (n); ++i)
#define INLINE __device__ __forceinline__

template <int N> struct Count { static constexpr int value = N; };

INLINE void end_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int PENDING> INLINE void await_copies() {
  asm volatile("cp.async.wait_group %0;" :: "n"(PENDING) : "memory");
}

INLINE void load_matrices(unsigned (&to)[4], unsigned from) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(from) : "memory");
}

INLINE void multiply_warp(float* sum, const unsigned (&a)[4], unsigned b0, unsigned b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

INLINE unsigned pack_halves(float low, float high) {
  unsigned pair;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

INLINE float half_of(unsigned pair, int which) {
  Half half;
  half.bits = which == 0 ? pair & 0xffff : pair >> 16;
  return float(half);
}

// Zero times anything that is not finite is NaN, which then stays in `seen`.
INLINE void watch(unsigned& seen, unsigned pair) {
  asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(seen) : "r"(pair), "r"(0));
}
)cuda";

inline constexpr std::string_view kernel_text = R"cuda(
constexpr int TEAM_THREADS = 128 * GROUPS;
constexpr int TAPS = Y_TAPS * X_TAPS;
constexpr int TILES_ACROSS = (X_OUTPUT + TILE_WIDTH - 1) / TILE_WIDTH;
// An odd pitch, and columns sorted by their phase in the stride, put the eight pixels that a warp
// reads at once into different banks.
constexpr int PIXEL_BYTES = (UNITS | 1) * 16;
constexpr int PHASE_WIDTH = (PATCH_WIDTH + X_STRIDE - 1) / X_STRIDE;
constexpr int ROW_BYTES = X_STRIDE * PHASE_WIDTH * PIXEL_BYTES;

// Where it is not `real`, it writes zeros and reads nothing. A picture has only half a unit.
INLINE void copy_unit(unsigned to, const Half* from, bool real) {
  if (INPUTS == 4) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2; st.shared.b64 [%0 + 8], 0;"
                 :: "r"(to), "l"(from), "r"(real ? 8 : 0) : "memory");
  } else {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :: "r"(to), "l"(from), "r"(real ? 16 : 0) : "memory");
  }
}

INLINE constexpr unsigned column_offset(unsigned column) {
  return (column % X_STRIDE * PHASE_WIDTH + column / X_STRIDE) * PIXEL_BYTES;
}

// From the corner of a pixel's window. An odd last unit is paired with itself, times zero weights.
INLINE constexpr int unit_offset(int unit) {
  if (unit == TAPS * UNITS) --unit;
  const int tap = unit / UNITS;
  return tap / X_TAPS * Y_DILATION * ROW_BYTES + column_offset(tap % X_TAPS * X_DILATION) +
         unit % UNITS * 16;
}

// Of the first input row of an output row, both counted through the whole batch.
INLINE unsigned input_row(unsigned row) { return row / Y_OUTPUT * PERIOD + row % Y_OUTPUT * Y_STRIDE; }

// Tensor cores give a thread two of every eight columns. The filter's rows are shuffled so that
// those are neighbouring channels, which the thread can store as one vector.
INLINE unsigned channel_of(unsigned column) {
  const unsigned lanes = column < TILE_OUTPUTS / 32 * 32 ? 8 : column < TILE_OUTPUTS / 16 * 16 ? 4 : 2;
  const unsigned within = column & (4 * lanes - 1);
  return column - within + within / 2 % 4 * lanes + within / 8 * 2 + within % 2;
}

template <int FIRST = 0, typename Visit>
INLINE void for_each_vector(Visit visit) {
  constexpr int left = TILE_OUTPUTS - FIRST;
  if constexpr (left > 0) {
    constexpr int lanes = left >= 32 ? 8 : left >= 16 ? 4 : 2;
    visit(Count<FIRST>(), Count<lanes>());
    for_each_vector<FIRST + 4 * lanes>(visit);
  }
}

// Rows of eight units, in the 128-byte swizzle that wgmma reads.
INLINE unsigned filter_offset(unsigned column, unsigned unit) {
  return (unit / 8 * TILE_OUTPUTS + column) * 128 + (unit ^ column) % 8 * 16;
}

template <int THREADS>
INLINE void copy_filter(unsigned to, const Half* filter, unsigned chunk, unsigned thread) {
  UNROLLED(i, (TILE_OUTPUTS * 8 + THREADS - 1) / THREADS) {
    const unsigned column = thread / 8 + i * (THREADS / 8);
    if (column >= TILE_OUTPUTS) break;
    const unsigned output = blockIdx.y * TILE_OUTPUTS + channel_of(column);
    const Half* row = filter + output * (TAPS * INPUTS) + chunk * (UNITS * 8);
    const bool exists = OUTPUTS % TILE_OUTPUTS == 0 || output < OUTPUTS;
    UNROLLED(block, (STEPS + 3) / 4) {
      const unsigned unit = block * 8 + thread % 8;
      const unsigned channel = unit % UNITS * 8;
      const bool whole = INPUTS % (UNITS * 8) == 0 || chunk * (UNITS * 8) + channel < INPUTS;
      if (unit < 2 * STEPS) {
        copy_unit(to + filter_offset(column, thread % 8) + block * (TILE_OUTPUTS * 128),
                  row + (unit / UNITS * INPUTS + channel), exists && whole && unit < TAPS * UNITS);
      }
    }
  }
}

INLINE void copy_patch(unsigned to, const Half* input, unsigned tile, unsigned chunk,
                       unsigned images, unsigned thread) {
  constexpr int PIECES = PATCH_HEIGHT * PATCH_WIDTH * UNITS;
  const unsigned top = input_row(tile / TILES_ACROSS * TILE_HEIGHT);
  const unsigned left = tile % TILES_ACROSS * (TILE_WIDTH * X_STRIDE) - X_PAD;
  UNROLLED(i, (PIECES + TEAM_THREADS - 1) / TEAM_THREADS) {
    const unsigned piece = thread + i * TEAM_THREADS;
    if (piece >= PIECES) break;
    const unsigned unit = piece % UNITS;
    const unsigned column = piece / UNITS % PATCH_WIDTH;
    const unsigned row = piece / (UNITS * PATCH_WIDTH);
    const unsigned image = (top + row) / PERIOD;
    const unsigned y = ((top + row) % PERIOD - Y_PAD) * Y_SKIP;
    const unsigned x = (left + column) * X_SKIP;
    const unsigned channel = (chunk * UNITS + unit) * 8;
    const bool real = image < images && y < Y_INPUT && x < X_INPUT &&
                      (INPUTS % (UNITS * 8) == 0 || channel < INPUTS);
    const unsigned pixel = (image * Y_INPUT + y) * X_INPUT + x;
    copy_unit(to + row * ROW_BYTES + column_offset(column) + unit * 16,
              input + channel + Uint64(pixel) * INPUT_PITCH, real);
  }
}

using Sums = float[STRIPS][TILE_OUTPUTS / 2];

// `corners` are the windows that this thread's lane names to ldmatrix.
INLINE void multiply_stage(Sums& sums, const unsigned (&corners)[STRIPS], unsigned patch,
                           unsigned filter) {
  const unsigned lane = threadIdx.x % 32;
  const auto load_pixels = [&](unsigned (&to)[STRIPS][4], int step) {
    const int first = unit_offset(2 * step);
    const unsigned place = patch + lane / 16 * (unit_offset(2 * step + 1) - first);
    UNROLLED(strip, STRIPS) load_matrices(to[strip], place + corners[strip] + first);
  };
#if HOPPER
  // One batch of pixels is loaded while the batch before it is multiplied.
  constexpr int BATCH = STRIPS == 1 ? 3 : 1;
  // Its fields: the 128-byte swizzle, 1,024 bytes for each eight rows, and the address.
  const Uint64 descriptor = 1ull << 62 | 64ull << 32 | 1u << 16 | (filter & 0x3ffff) >> 4;
  UNROLLED(batch, (STEPS + BATCH - 1) / BATCH) {
    unsigned pixels[BATCH][STRIPS][4];
    UNROLLED(i, BATCH) if (batch * BATCH + i < STEPS) load_pixels(pixels[i], batch * BATCH + i);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    UNROLLED(i, BATCH) {
      const int step = batch * BATCH + i;
      const int offset = step / 4 * (TILE_OUTPUTS * 8) + step % 4 * 2;
      UNROLLED(strip, STRIPS) {
        if (step < STEPS) multiply_group(sums[strip], pixels[i][strip], descriptor + offset);
      }
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  UNROLLED(strip, STRIPS) LANES(TILE_OUTPUTS / 2) asm volatile("" : "+f"(sums[strip][l]));
#else
  UNROLLED(step, STEPS) {
    unsigned pixels[STRIPS][4];
    load_pixels(pixels, step);
    UNROLLED(pair, (TILE_OUTPUTS + 15) / 16) {
      const bool both = pair * 16 + 8 < TILE_OUTPUTS;
      unsigned weights[4];
      load_matrices(weights, filter + (step / 4 * TILE_OUTPUTS + pair * 16) * 128 +
                                 filter_offset(lane % 8 + (both ? lane / 16 * 8 : 0),
                                               step % 4 * 2 + lane / 8 % 2));
      UNROLLED(strip, STRIPS) {
        multiply_warp(&sums[strip][pair * 8], pixels[strip], weights[0], weights[1]);
        if (both) multiply_warp(&sums[strip][pair * 8 + 4], pixels[strip], weights[2], weights[3]);
      }
    }
  }
#endif
}

INLINE void show_filter_to_tensor_cores() {
#if HOPPER
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

extern "C" __global__ void __launch_bounds__(TEAMS * TEAM_THREADS, BLOCKS)
step(PARAMETERS, unsigned images, unsigned* overflow) {
  extern __shared__ __align__(1024) unsigned char memory[];
  const unsigned team = TEAMS == 1 ? 0 : __shfl_sync(~0u, threadIdx.x / TEAM_THREADS, 0);
  const unsigned thread = threadIdx.x % TEAM_THREADS;
  const unsigned filters = unsigned(__cvta_generic_to_shared(memory));
  const unsigned patches =
      filters + (RESIDENT ? CHUNKS : STAGES) * FILTER_BYTES + team * (STAGES * PATCH_BYTES);
  const Half* input = p1;
  if (GROUP_OUTPUTS < OUTPUTS) input += blockIdx.y * TILE_OUTPUTS / GROUP_OUTPUTS * INPUTS;
  const unsigned rows = images * Y_OUTPUT;
  const unsigned tiles = (rows + TILE_HEIGHT - 1) / TILE_HEIGHT * TILES_ACROSS;
  const unsigned first_tile = blockIdx.x + team * gridDim.x;
  const unsigned tile_gap = TEAMS * gridDim.x;

  // Weights do not depend on the kernel before this one, so they load while it runs.
  _Pragma("unroll 1") for (unsigned i = 0; i < (RESIDENT ? CHUNKS : STAGES - 1); ++i) {
    copy_filter<TEAMS * TEAM_THREADS>(filters + i * FILTER_BYTES, p2, i % CHUNKS, threadIdx.x);
  }
  end_copies();
  await_inputs();

  unsigned next_tile = first_tile, next_chunk = 0, next_stage = 0;
  const auto copy_next = [&](bool with_filter) {
    if (next_tile < tiles) {
      copy_patch(patches + next_stage * PATCH_BYTES, input, next_tile, next_chunk, images, thread);
      if (with_filter) {
        copy_filter<TEAM_THREADS>(filters + next_stage * FILTER_BYTES, p2, next_chunk, thread);
      }
    }
    end_copies();
    next_chunk = CHUNKS == 1 || next_chunk == CHUNKS - 1 ? 0 : next_chunk + 1;
    if (next_chunk == 0) next_tile += tile_gap;
    next_stage = next_stage == STAGES - 1 ? 0 : next_stage + 1;
  };
  _Pragma("unroll 1") for (int i = 0; i < STAGES - 1; ++i) copy_next(false);
  if (RESIDENT) {
    await_copies<STAGES - 1>();
    show_filter_to_tensor_cores();
    __syncthreads();
  }

  const unsigned first_place = thread / 128 * (STRIPS * 64) + thread % 128 / 32 * 16;
  const unsigned quad = thread % 4;
  unsigned stage = 0, seen = 0;
  float seen_in_sums = 0;
  for (unsigned tile = first_tile; tile < tiles; tile += tile_gap) {
    const unsigned top = tile / TILES_ACROSS * TILE_HEIGHT;
    const unsigned left = tile % TILES_ACROSS * TILE_WIDTH;
    unsigned corners[STRIPS], pixels[STRIPS][2];
    bool shown[STRIPS][2];
    UNROLLED(strip, STRIPS) {
      const unsigned named = min(first_place + strip * 64 + thread % 16, TILE_HEIGHT * TILE_WIDTH - 1);
      const unsigned down = Y_OUTPUT % TILE_HEIGHT == 0
                                ? named / TILE_WIDTH * Y_STRIDE
                                : input_row(top + named / TILE_WIDTH) - input_row(top);
      corners[strip] = down * ROW_BYTES + named % TILE_WIDTH * PIXEL_BYTES;
      UNROLLED(half, 2) {
        const unsigned place = first_place + strip * 64 + half * 8 + thread % 32 / 4;
        const unsigned row = top + place / TILE_WIDTH, column = left + place % TILE_WIDTH;
        shown[strip][half] = place < TILE_HEIGHT * TILE_WIDTH && row < rows && column < X_OUTPUT;
        pixels[strip][half] = shown[strip][half] ? row * X_OUTPUT + column : 0;
      }
    }

    // Asked for now, so that it has arrived when the sums are ready.
    unsigned residual[STRIPS][2][TILE_OUTPUTS / 8] = {};
#ifdef RESIDUAL
    for_each_vector([&](auto first, auto lanes) {
      constexpr int FIRST = decltype(first)::value, N = decltype(lanes)::value;
      const unsigned channel = blockIdx.y * TILE_OUTPUTS + FIRST + quad * N;
      if (OUTPUTS % TILE_OUTPUTS != 0 && channel >= OUTPUTS) return;
      UNROLLED(strip, STRIPS) UNROLLED(half, 2) {
        const auto pack = *reinterpret_cast<const Pack<unsigned, N / 2>*>(
            RESIDUAL + channel + Uint64(pixels[strip][half]) * RESIDUAL_PITCH);
        LANES(N / 2) residual[strip][half][FIRST / 8 + l] = pack.lane[l];
      }
    });
#endif

    Sums sums = {};
    _Pragma("unroll 1") for (unsigned chunk = 0; chunk < CHUNKS; ++chunk) {
      await_copies<STAGES - 2>();
      if (!RESIDENT) show_filter_to_tensor_cores();
      if (TEAMS == 1) {
        __syncthreads();
      } else {
        asm volatile("bar.sync %0, %1;" :: "r"(team + 1), "n"(TEAM_THREADS) : "memory");
      }
      copy_next(!RESIDENT);
      multiply_stage(sums, corners, patches + stage * PATCH_BYTES,
                     filters + (RESIDENT ? chunk : stage) * FILTER_BYTES);
      stage = stage == STAGES - 1 ? 0 : stage + 1;
    }

    for_each_vector([&](auto first, auto lanes) {
      constexpr int FIRST = decltype(first)::value, N = decltype(lanes)::value;
      const unsigned channel = blockIdx.y * TILE_OUTPUTS + FIRST + quad * N;
      if (OUTPUTS % TILE_OUTPUTS != 0 && channel >= OUTPUTS) return;
      UNROLLED(strip, STRIPS) UNROLLED(half, 2) {
        float sum[N], added[N], result[N];
        LANES(N) sum[l] = sums[strip][FIRST / 2 + l / 2 * 4 + half * 2 + l % 2];
        LANES(N) added[l] = half_of(residual[strip][half][FIRST / 8 + l / 2], l % 2);
        epilogue(ARGUMENTS, pixels[strip][half], channel, sum, added, result);
        Pack<unsigned, N / 2> pack;
        LANES(N / 2) pack.lane[l] = pack_halves(result[2 * l], result[2 * l + 1]);
        if (!shown[strip][half]) continue;
        *reinterpret_cast<Pack<unsigned, N / 2>*>(
            p0 + channel + Uint64(pixels[strip][half]) * OUTPUT_PITCH) = pack;
        LANES(N / 2) watch(seen, pack.lane[l]);
        // An input that is not finite spoils every channel, and an activation may hide that.
        if (FIRST == 0) seen_in_sums = fmaf(sum[0], 0, seen_in_sums);
      }
    });
  }
  await_copies<0>();
  if ((seen & 0x7fff7fff) != 0 || seen_in_sums != 0) *overflow = 1;
}
)cuda";

}  // namespace framewell::cuda::tiled
