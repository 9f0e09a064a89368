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
constexpr int tile_pitch = lanes + 1;  // So that a column too lies in 32 banks.
constexpr int loads_in_flight = 8;

/// The inputs slide through registers, so that one load from shared memory feeds 16 products.
__device__ void weigh(const FilterPass& pass, const float* column, float (&sums)[stretch]) {
  float window[stretch];
#pragma unroll
  for (int i = 0; i < stretch - 1; ++i) window[i] = column[i * tile_pitch];
  const auto add_tap = [&](int first, int k) {
    window[(k + stretch - 1) % stretch] = column[(first + k + stretch - 1) * tile_pitch];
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

/// Of the tile: a whole number of each warp's groups of loads.
__host__ __device__ int tile_rows(int taps, int warps) {
  const int group = warps * loads_in_flight;
  return (warps * stretch + taps - 1 + group - 1) / group * group;
}

__global__ void __launch_bounds__(lanes* max_warps, 4)
    filter_lines(const __grid_constant__ FilterPass pass, unsigned spans, unsigned bundles) {
  extern __shared__ __align__(16) int stored_rows[];
  const int lane = threadIdx.x, warp = threadIdx.y, warps = blockDim.y;
  const int first = blockIdx.x % spans * warps * stretch;
  const std::int64_t first_line = std::int64_t{blockIdx.x / spans % bundles} * lanes;
  const int channel = blockIdx.x / spans / bundles;
  const int outputs = min(warps * stretch, pass.outputs - first);
  const int lines = min(std::int64_t{lanes}, line_count(pass) - first_line);
  const int rows = outputs + pass.taps - 1;
  const int room = tile_rows(pass.taps, warps);
  float* tile = reinterpret_cast<float*>(stored_rows + room);

  for (int row = warp * lanes + lane; row < room; row += warps * lanes) {
    stored_rows[row] = warp::extended_index(pass.start + first + min(row, rows - 1),
                                            pass.source.side[0], pass.border);
  }
  __syncthreads();

  const std::int64_t line = line_offset(pass, channel, first_line + min(lane, lines - 1));
  for (int row = warp * loads_in_flight; row < rows; row += warps * loads_in_flight) {
    int index[loads_in_flight];
    std::int64_t offsets[loads_in_flight];
    float values[loads_in_flight];
    for (int i = 0; i < loads_in_flight; ++i) {
      index[i] = stored_rows[row + i];
      offsets[i] = line + static_cast<unsigned>(max(index[i], 0)) * pass.source.stride[0];
    }
    read_source(pass, offsets, values);
    for (int i = 0; i < loads_in_flight; ++i) {
      tile[(row + i) * tile_pitch + lane] = index[i] < 0 ? pass.fill : values[i];
    }
  }
  __syncthreads();

  float* column = tile + warp * stretch * tile_pitch + lane;
  float sums[stretch] = {};
  if (warp * stretch < outputs) weigh(pass, column, sums);
  __syncthreads();
  for (int i = 0; i < stretch; ++i) column[i * tile_pitch] = sums[i];
  __syncthreads();

  // Now a thread takes one output of every second line, so that a warp writes along lines.
  const int thread = warp * lanes + lane;
  const int odd = thread >= warps * stretch ? 1 : 0;
  const int output = thread - odd * warps * stretch;
  if (output >= outputs) return;
  float* to =
      pass.target + (channel * line_count(pass) + first_line + odd) * pass.pitch + first + output;
  const float* from = tile + output * tile_pitch + odd;
  if (lines == lanes && !pass.accumulate) {
#pragma unroll
    for (int i = 0; i < lanes; i += 2, to += 2 * pass.pitch) *to = from[i];
    return;
  }
#pragma unroll 1
  for (int i = 0; i + odd < lines; i += 2, to += 2 * pass.pitch) {
    *to = pass.accumulate ? *to + from[i] : from[i];
  }
}

}  // namespace

cudaError_t launch_filter(const FilterPass& pass, cudaStream_t stream) {
  const std::int64_t spans = divide_up(pass.outputs, max_warps * stretch);
  const auto warps = static_cast<int>(divide_up(pass.outputs, spans * stretch));
  const std::int64_t bundles = divide_up(line_count(pass), lanes);
  const std::int64_t blocks = spans * bundles * pass.source.channels;
  if (blocks > INT32_MAX) return cudaErrorInvalidConfiguration;
  const std::size_t shared = tile_rows(pass.taps, warps) * (tile_pitch + 1) * sizeof(float);
  filter_lines<<<blocks, dim3(lanes, warps), shared, stream>>>(pass, spans, bundles);
  return cudaGetLastError();
}

}  // namespace framewell::cuda
