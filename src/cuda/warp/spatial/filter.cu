#include "core/shape.hpp"
#include "cuda/warp/spatial/launches.hpp"
#include "warp/spatial/filter_pass.hpp"

namespace framewell::cuda {
namespace {

using warp::FilterPass;

// A block takes 32 lines, one to a lane, and each of its warps a stretch of 16 outputs.
constexpr int lanes = 32;
constexpr int stretch = 16;
constexpr int max_warps = 8;

/// What a thread moves at once: four floats where all is aligned for that, and else one.
template <int Width>
struct alignas(Width * sizeof(float)) Pack {
  float values[Width];
};

/// The rows that a block reads, or if those are fewer, room for its warps to turn their sums.
__host__ __device__ int tile_rows(int taps, int warps) {
  return max(warps * stretch + taps - 1, warps * (stretch + 4));
}

/// `stored` has each row's index in the source.
template <int Width>
__device__ void load_tile(const FilterPass& pass, std::int64_t first_line, int lines,
                          const int* stored, int rows, float* tile) {
  constexpr int in_flight = Width == 4 ? 4 : 8;
  const int thread = threadIdx.y * lanes + threadIdx.x;
  const int lane = thread % (lanes / Width) * Width;
  const int rows_at_once = blockDim.y * Width;
  const std::int64_t line = line_offset(pass, blockIdx.y, first_line + min(lane, lines - Width));
  for (int first = thread / (lanes / Width); first < rows; first += in_flight * rows_at_once) {
    int index[in_flight];
    std::int64_t offsets[in_flight];
    Pack<Width> packs[in_flight];
    for (int i = 0; i < in_flight; ++i) {
      index[i] = stored[min(first + i * rows_at_once, rows - 1)];
      offsets[i] = line + static_cast<unsigned>(max(index[i], 0)) * pass.source.stride[0];
    }
    if constexpr (Width == 1) {
      float values[in_flight];
      read_source(pass, offsets, values);
      for (int i = 0; i < in_flight; ++i) packs[i] = {values[i]};
    } else if (pass.source.data == nullptr) {
      for (int i = 0; i < in_flight; ++i) {
        const std::uint64_t bits = warp::random_bits(pass.noise_key, offsets[i] >> 2);
        for (int k = 0; k < 4; ++k) packs[i].values[k] = warp::noise_from(bits, k);
      }
    } else {
      for (int i = 0; i < in_flight; ++i) {
        const float4 four = __ldg(reinterpret_cast<const float4*>(pass.source.data + offsets[i]));
        packs[i] = {four.x, four.y, four.z, four.w};
      }
    }
    for (int i = 0; i < in_flight; ++i) {
      for (float& value : packs[i].values) value = index[i] < 0 ? pass.fill : value;
      const int row = first + i * rows_at_once;
      if (row < rows) *reinterpret_cast<Pack<Width>*>(tile + row * lanes + lane) = packs[i];
    }
  }
}

/// The inputs slide through registers, so that one load from shared memory feeds 16 products.
__device__ void weigh(const FilterPass& pass, const float* column, float (&sums)[stretch]) {
  float window[stretch];
#pragma unroll
  for (int i = 0; i < stretch - 1; ++i) window[i] = column[i * lanes];
  const auto add_tap = [&](int first, int k) {
    window[(k + stretch - 1) % stretch] = column[(first + k + stretch - 1) * lanes];
    const float weight = pass.weights[first + k];
#pragma unroll
    for (int i = 0; i < stretch; ++i) sums[i] += weight * window[(k + i) % stretch];
  };
  int first = 0;
#pragma unroll 1
  for (; first + stretch <= pass.taps; first += stretch) {
#pragma unroll
    for (int k = 0; k < stretch; ++k) add_tap(first, k);
  }
#pragma unroll
  for (int k = 0; k < stretch - 1; ++k) {
    if (first + k >= pass.taps) break;
    add_tap(first, k);
  }
}

/// Each lane holds a stretch of its own line. They swap in `room`, so as to write along lines.
template <int Width>
__device__ void store_stretches(const FilterPass& pass, const float (&sums)[stretch], float* room,
                                float* target, int lines, int outputs) {
  constexpr int pitch = stretch + Width;  // Spreads a column over the banks.
  constexpr int lines_at_once = lanes * Width / stretch;
#pragma unroll
  for (int i = 0; i < stretch; i += Width) {
    Pack<Width> pack;
    for (int k = 0; k < Width; ++k) pack.values[k] = sums[i + k];
    *reinterpret_cast<Pack<Width>*>(room + threadIdx.x * pitch + i) = pack;
  }
  __syncwarp();
  const int output = threadIdx.x * Width % stretch;
  if (output >= outputs) return;
#pragma unroll
  for (int done = 0; done < lanes; done += lines_at_once) {
    const int line = done + threadIdx.x * Width / stretch;
    if (line >= lines) return;
    auto pack = *reinterpret_cast<const Pack<Width>*>(room + line * pitch + output);
    auto* to = reinterpret_cast<Pack<Width>*>(target + std::int64_t{line} * pass.outputs + output);
    if (Width == 1 && pass.accumulate) pack.values[0] += to->values[0];
    *to = pack;
  }
}

template <int Width>
__global__ void __launch_bounds__(lanes* max_warps, 4)
    filter_lines(const __grid_constant__ FilterPass pass, unsigned spans) {
  extern __shared__ __align__(16) float tile[];
  const int warps = blockDim.y;
  const int first = blockIdx.x % spans * warps * stretch;
  const std::int64_t first_line = std::int64_t{blockIdx.x / spans} * lanes;
  const int outputs = min(warps * stretch, pass.outputs - first);
  const int lines = min(std::int64_t{lanes}, line_count(pass) - first_line);
  const int rows = outputs + pass.taps - 1;

  int* stored = reinterpret_cast<int*>(tile + tile_rows(pass.taps, warps) * lanes);
#pragma unroll 1
  for (int row = threadIdx.y * lanes + threadIdx.x; row < rows; row += warps * lanes) {
    stored[row] = warp::extended_index(pass.start + first + row, pass.source.side[0], pass.border);
  }
  __syncthreads();
  load_tile<Width>(pass, first_line, lines, stored, rows, tile);
  __syncthreads();

  const int own = threadIdx.y * stretch;
  float sums[stretch] = {};
  if (own < outputs) weigh(pass, tile + own * lanes + threadIdx.x, sums);
  __syncthreads();
  float* target = pass.target + (blockIdx.y * line_count(pass) + first_line) * pass.outputs;
  store_stretches<Width>(pass, sums, tile + threadIdx.y * (stretch + 4) * lanes,
                         target + first + own, lines, outputs - own);
}

bool moves_in_fours(const FilterPass& pass) {
  const warp::Array& source = pass.source;
  const std::int64_t unit = source.data == nullptr ? 1 : sizeof(float);
  const bool dense = source.type == DataType::float32 && source.stride[2] == unit &&
                     (source.side[1] == 1 || source.stride[1] == source.side[2] * unit);
  const std::int64_t offsets = reinterpret_cast<std::intptr_t>(source.data) | pass.first_noise |
                               source.stride[0] | source.channel_stride;
  return dense && !pass.accumulate && offsets % (4 * unit) == 0 &&
         (line_count(pass) | pass.outputs) % 4 == 0 &&
         reinterpret_cast<std::uintptr_t>(pass.target) % sizeof(Pack<4>) == 0;
}

}  // namespace

cudaError_t launch_filter(const FilterPass& pass, cudaStream_t stream) {
  const std::int64_t spans = divide_up(pass.outputs, max_warps * stretch);
  const auto warps = static_cast<int>(divide_up(pass.outputs, spans * stretch));
  const dim3 grid(spans * divide_up(line_count(pass), lanes), pass.source.channels);
  const std::size_t shared = tile_rows(pass.taps, warps) * (lanes * sizeof(float) + sizeof(int));
  const auto kernel = moves_in_fours(pass) ? filter_lines<4> : filter_lines<1>;
  kernel<<<grid, dim3(lanes, warps), shared, stream>>>(pass, spans);
  return cudaGetLastError();
}

}  // namespace framewell::cuda
