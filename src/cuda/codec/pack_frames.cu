#include "codec/frame/survey.hpp"
#include "cuda/codec/tiles.cuh"

// A warp codes a tile into shared memory, learns from the tiles before it where it belongs, and
// writes it there. So the pixels are read once, and the record written once.
namespace framewell::cuda {
namespace {

using namespace codec;

// A tile's word of progress is zero until it is coded. Then it is its own words, and later with
// this bit the words up to its end.
constexpr std::uint32_t is_end = 1U << 31;
/// Sums stop here, which is past any frame's own size.
constexpr std::uint32_t most_words = 1U << 30;

/// Returns the words before this tile. Tiles start in order, so those before it are under way.
__device__ std::uint32_t find_place(volatile std::uint32_t* progress, int index,
                                    std::uint32_t words, int lane) {
  if (lane == 0) progress[index] = words;
  std::uint32_t before = 0;
  for (int other = index - 1 - lane;;) {
    const std::uint32_t seen = other < 0 ? +is_end : progress[other];
    const unsigned ends = __ballot_sync(whole_warp, (seen & is_end) != 0);
    const unsigned needed = ends ^ (ends - 1);  // Up to the nearest end, or all.
    if ((__ballot_sync(whole_warp, seen == 0) & needed) != 0) {
      __nanosleep(200);
      continue;
    }
    before += warp_sum((needed >> lane & 1) != 0 ? seen & ~is_end : 0);
    if (ends != 0) break;
    other -= 32;
  }
  if (lane == 0) progress[index] = is_end | min(before + words, most_words);
  return before;
}

/// Writes each lane's bits, which lie end to end. A word is stored by the lane that has its first
/// bit, and the others then add theirs.
template <typename Word>
__device__ void write_bits(std::uint32_t* to, std::uint32_t start, std::uint32_t length,
                           const Word& word_at) {
  const std::uint32_t shift = start % 32;
  const int own_words = static_cast<int>((length + 31) / 32);
  const int touched = length == 0 ? 0 : static_cast<int>((shift + length + 31) / 32);
  to += start / 32;
  const std::uint32_t first = word_at(0);
  if (touched > 0 && shift == 0) to[0] = first;
  std::uint32_t before = first;
  for (int at = 1; at < touched; ++at) {
    const std::uint32_t word = at < own_words ? word_at(at) : 0;
    to[at] = __funnelshift_r(word, before, shift);
    before = word;
  }
  __syncwarp();
  if (touched > 0 && shift != 0) atomicOr(to, first >> shift);
}

/// Returns the strip's length in bits. Two more rows are on their way while one is coded.
template <typename Source>
__device__ __forceinline__ std::uint32_t code_strip(FrameWork& work, int index, const Sheet& tile,
                                                    const Sheet& before, TileHead& head,
                                                    std::uint32_t* words, int lane) {
  using Sample = typename Source::Sample;
  CodedStrip<Source> strip{{tile, lane}, {before, lane}};
  head.predicted = strip.predicted =
      work.previous.tiles() > 0 && warp_sum(gain_from(strip.previous, strip.source, tile.rows)) > 0;
  const int depth = head.depth = sizeof(Sample) == 1 ? 8 : warp_max(strip.depth(tile.rows));

  const auto fetch = [&](int row) { return strip.fetch(min(row, tile.rows - 1)); };
  auto even = fetch(0);
  auto odd = fetch(1);
  Fingerprint fingerprint(index, lane);
  Fingerprint unused = fingerprint;
  head.first = __shfl_sync(whole_warp, strip.arrange(even, unused)[0], 0);
  BitWriter<strips> writer(words);
  Predictor predictor(head.first);
  Activity<Sample> activity;
  std::uint32_t any = 0;
  const auto code_row = [&](auto& fetched, int row) {
    const Group samples = strip.arrange(fetched, fingerprint);
    fetched = fetch(row + 2);
    const std::uint32_t left = from_left(samples[3], head.first, lane);
    any |= write_group(predictor.residuals(samples, left), depth, activity, writer);
  };
  for (int row = 0; row < tile.rows; row += 2) {
    code_row(even, row);
    if (row + 1 < tile.rows) code_row(odd, row + 1);
  }
  writer.finish();

  if (strip.predicted) {
    const std::uint32_t share = warp_sum(fingerprint.value());
    if (lane == 0) atomicAdd(&work.fingerprint, share);
  }
  return any == 0 ? 0 : writer.position();
}

template <typename Sample>
__device__ __forceinline__ std::uint32_t code_tile(FrameWork& work, int index, TileHead& head,
                                                   std::uint32_t* words, int lane) {
  const Sheet tile = work.frame.tile<Sample>(index);
  prefetch_tile<Sample>(tile, lane);
  Sheet before = tile;
  if (work.previous.tiles() > 0) {
    before = work.previous.tile<Sample>(index);
    prefetch_tile<Sample>(before, lane);
  }
  if (sizeof(Sample) == 1 && AlignedSource::reads(tile) && AlignedSource::reads(before)) {
    return code_strip<AlignedSource>(work, index, tile, before, head, words, lane);
  }
  return code_strip<StripSource<Sample>>(work, index, tile, before, head, words, lane);
}

__device__ __forceinline__ void place_tile(FrameWork& work, int index, TileHead head,
                                           const std::uint32_t* words, std::uint32_t length,
                                           int lane) {
  head.length_bits = 32 - leading_zeros(warp_max(length));
  const std::uint32_t end_bit = head.first_strip_bit() + running_sum(length, lane);
  const std::uint32_t size = (__shfl_sync(whole_warp, end_bit, 31) + 31) / 32;
  const std::uint32_t begin = find_place(work.progress, index, size, lane);
  const int tiles = work.frame.tiles();
  if (!worth_coding(std::int64_t{tiles} + begin + size, work.header)) return;

  auto* const body = reinterpret_cast<std::uint32_t*>(work.state->record + header_bytes);
  std::uint32_t* const to = body + tiles + begin;
  if (lane == 0) {
    body[index] = begin + size;
    to[0] = head.word();
  }
  write_bits(to, head.length_bit(lane), head.length_bits,
             [&](int) { return length << 1 << (31 - head.length_bits); });
  write_bits(to, end_bit - length, length, [&](int at) { return words[at * strips]; });
}

__global__ void __launch_bounds__(32) pack_tiles(FrameWork* frames) {
  __shared__ std::uint32_t words[max_strip_words * strips];
  FrameWork& work = frames[blockIdx.y];
  if (blockIdx.x >= work.frame.tiles()) return;
  const int lane = static_cast<int>(threadIdx.x);
  // CUDA does not promise that blocks start in order.
  const int index = __shfl_sync(whole_warp, lane == 0 ? atomicAdd(&work.tiles_counted, 1) : 0, 0);
  TileHead head;
  const std::uint32_t length = work.frame.wide
                                   ? code_tile<std::uint16_t>(work, index, head, words + lane, lane)
                                   : code_tile<std::uint8_t>(work, index, head, words + lane, lane);
  place_tile(work, index, head, words + lane, length, lane);
}

/// Writes the header and the padding, and the planes of a frame that did not shrink.
__global__ void __launch_bounds__(256) conclude_records(const FrameWork* frames) {
  const FrameWork& work = frames[blockIdx.y];
  const int tiles = work.frame.tiles();
  Header header = work.header;
  const std::int64_t used = conclude(
      header, std::int64_t{tiles} + (work.progress[tiles - 1] & ~is_end), work.fingerprint);
  const int thread = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  std::byte* const record = work.state->record;
  if (thread == 0) *reinterpret_cast<Header*>(record) = header;
  if (header_bytes + used + thread < header.packed_bytes) record[header_bytes + used + thread] = {};
  if ((header.flags & is_stored) == 0) return;
  for (int index = thread / 32; index < tiles; index += gridDim.x * blockDim.x / 32) {
    if (work.frame.wide) {
      copy_tile<std::uint16_t>(work.stored, work.frame, index, thread % 32);
    } else {
      copy_tile<std::uint8_t>(work.stored, work.frame, index, thread % 32);
    }
  }
}

}  // namespace

cudaError_t launch_frame_packing(FrameWork* frames, int count, int most_tiles,
                                 cudaStream_t stream) {
  pack_tiles<<<dim3(most_tiles, count), 32, 0, stream>>>(frames);
  const int blocks = std::min((most_tiles + 7) / 8, 1 + 512 / count);
  conclude_records<<<dim3(blocks, count), 256, 0, stream>>>(frames);
  return cudaGetLastError();
}

}  // namespace framewell::cuda
