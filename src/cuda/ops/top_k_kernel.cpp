#include "cuda/ops/top_k_kernel.hpp"

#include <algorithm>
#include <bit>

#include "core/shape.hpp"

namespace framewell::cuda {
namespace {

constexpr std::string_view selection_source = R"cuda(
// Unsigned numbers in the order of the values. Adding zero makes -0 equal to it.
__device__ inline unsigned ordered(float x) {
  const unsigned bits = __float_as_uint(__fadd_rn(x, 0.0f));
  return x != x ? ~0u : bits >> 31 ? ~bits : bits | 1u << 31;
}
__device__ inline Uint64 ordered(double x) {
  const Uint64 bits = __double_as_longlong(__dadd_rn(x, 0.0));
  return x != x ? ~0ull : bits >> 63 ? ~bits : bits | 1ull << 63;
}
__device__ inline unsigned ordered(Half x) { return ordered(float(x)); }
__device__ inline unsigned ordered(int x) { return unsigned(x) ^ 1u << 31; }
__device__ inline unsigned ordered(unsigned x) { return x; }
__device__ inline Uint64 ordered(Int64 x) { return Uint64(x) ^ 1ull << 63; }
__device__ inline Uint64 ordered(Uint64 x) { return x; }

// No two of a row are equal, as the place breaks ties.
template <typename Key>
struct alignas(8) Entry {
  Key key;
  unsigned earliness;
  __device__ bool reaches(Entry other) const {
    return (key > other.key) | (key == other.key & earliness >= other.earliness);
  }
};

// A bound that exactly `wanted` entries reach, found a digit at a time from the top.
template <int threads, int length, int place_bits, typename Key, typename Read>
__device__ Entry<Key> bound_of(unsigned wanted, Read read) {
  const int digit_bits = 31 - __clz(2 * threads);
  __shared__ unsigned counts[2 * threads], warp_counts[32], chosen[3];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  Entry<Key> bound{}, known{};
  for (int left = 8 * sizeof(Key) + place_bits; left > 0;) {
    const bool in_key = left > place_bits;
    const int width = min(digit_bits, in_key ? left - place_bits : left);
    left -= width;
    const int shift = in_key ? left - place_bits : left;
    const unsigned mask = (1u << width) - 1;

    counts[threadIdx.x] = counts[threadIdx.x + threads] = 0;
    __syncthreads();
#pragma unroll 8
    for (unsigned at = threadIdx.x; at < length; at += threads) {
      const Entry<Key> entry = read(at);
      if ((entry.key & known.key) != bound.key | (entry.earliness & known.earliness) != bound.earliness) continue;
      atomicAdd(&counts[(in_key ? unsigned(entry.key >> shift) : entry.earliness >> shift) & mask], 1u);
    }
    __syncthreads();

    // Each thread has two digits, the highest first, and learns how many entries lie above them.
    const unsigned digit = 2 * (threads - threadIdx.x) - 1;
    const unsigned high = counts[digit], low = counts[digit - 1];
    unsigned through = high + low;
    for (unsigned gap = 1; gap < 32; gap *= 2) {
      const unsigned before = __shfl_up_sync(~0u, through, gap);
      if (lane >= gap) through += before;
    }
    if (lane == 31) warp_counts[warp] = through;
    __syncthreads();
    unsigned earlier = lane < warp ? warp_counts[lane] : 0;
    for (unsigned gap = 1; gap < 32; gap *= 2) earlier += __shfl_xor_sync(~0u, earlier, gap);
    through += earlier;
    const unsigned above = through - high - low;
    if (above < wanted && wanted <= through) {
      const bool in_high = wanted <= above + high;
      chosen[0] = in_high ? digit : digit - 1;
      chosen[1] = wanted - above - (in_high ? 0 : high);
      chosen[2] = in_high ? high : low;
    }
    __syncthreads();

    if (in_key) {
      bound.key |= Key(chosen[0]) << shift;
      known.key |= Key(mask) << shift;
    } else {
      bound.earliness |= chosen[0] << shift;
      known.earliness |= mask << shift;
    }
    wanted = chosen[1];
    if (wanted == chosen[2]) break;
  }
  return bound;
}

template <int threads, int length, int place_bits, int k, bool largest, typename T>
__device__ void select_top(Int64* to, int to_stride, const T* from, int stride, unsigned first) {
  using Key = decltype(ordered(*from));
  const auto read = [=](unsigned at) {
    const Key key = ordered(from[int(at) * stride]);
    return Entry<Key>{largest ? key : Key(~key), length - 1 - at};
  };
  __shared__ Entry<Key> found[threads];
  __shared__ unsigned filled;
  if (threadIdx.x == 0) filled = 0;
  const unsigned count = min(unsigned(threads), k - first);
  const Entry<Key> lower = bound_of<threads, length, place_bits, Key>(first + count, read);
  Entry<Key> upper{};
  if (k > threads && first > 0) upper = bound_of<threads, length, place_bits, Key>(first, read);
#pragma unroll 8
  for (unsigned at = threadIdx.x; at < length; at += threads) {
    const Entry<Key> entry = read(at);
    if (entry.reaches(lower) && (first == 0 || !entry.reaches(upper))) found[atomicAdd(&filled, 1u)] = entry;
  }
  __syncthreads();

  // Threads that would have no entry of their own help to count those above another's.
  constexpr unsigned helpers = k * 8 <= threads ? 8 : k * 2 <= threads ? 2 : 1;
  const unsigned index = threadIdx.x / helpers;
  const Entry<Key> mine = found[index < count ? index : 0];
  int above = 0;
  if (index < count) {
#pragma unroll 8
    for (unsigned other = threadIdx.x % helpers; other < count; other += helpers) above += !mine.reaches(found[other]);
  }
  for (unsigned gap = 1; gap < helpers; gap *= 2) above += __shfl_xor_sync(~0u, above, gap);
  if (index < count && threadIdx.x % helpers == 0) to[int(first + above) * to_stride] = length - 1 - mine.earliness;
}
)cuda";

}  // namespace

KernelSource top_k_kernel(const graph::Program& program, const graph::Step& step,
                          const graph::TopK& top) {
  const auto length = static_cast<std::uint64_t>(top.input.shape[top.axis]);
  const std::int64_t k = step.output.shape[top.axis];
  const auto threads = static_cast<int>(
      std::clamp<std::uint64_t>(std::bit_ceil(std::max<std::uint64_t>(length / 8, k)), 32, 1024));
  const std::int64_t blocks_per_row = divide_up(k, threads);

  Shape rows = step.output.shape;
  rows[top.axis] = 1;
  KernelWriter writer(program, step.output,
                      merged_loops(rows, order_of(step.output), {step.output, top.input}));
  writer.limit_lanes(1);
  writer.line("const unsigned row = blockIdx.x / {}u;", blocks_per_row);
  writer.decode("row", writer.loops());
  writer.line("select_top<{}, {}, {}, {}, {}>({}, {}, {}, {}, blockIdx.x % {}u * {}u);", threads,
              length, std::bit_width(length - 1), k, top.largest, writer.output_address(),
              step.output.strides[top.axis], writer.address(top.input), top.input.strides[top.axis],
              blocks_per_row, threads);
  return writer.finish(element_count(rows) * blocks_per_row, threads, selection_source);
}

}  // namespace framewell::cuda
