#include "cuda/codec/tiles.cuh"

// A warp unpacks a tile in shared memory, where each lane has a strip and so a bank to itself.
namespace framewell::cuda {
namespace {

using namespace codec;

/// Keeps the next word in a register, and never reads past the tile's last.
class AheadReader {
 public:
  __device__ AheadReader(const std::uint32_t* words, std::uint32_t count, std::uint32_t position)
      : words_(words),
        last_(count - 1),
        position_(position),
        high_(word(0)),
        low_(word(1)),
        ahead_(word(2)) {}

  __device__ std::uint32_t position() const { return position_; }
  __device__ std::uint32_t peek() const { return __funnelshift_l(low_, high_, position_); }
  __device__ void skip(int bits) {
    const std::uint32_t before = position_;
    position_ += bits;
    if (((before ^ position_) & 32) == 0) return;
    high_ = low_;
    low_ = ahead_;
    ahead_ = word(2);
  }

 private:
  __device__ std::uint32_t word(int offset) const {
    return __ldg(words_ + min(position_ / 32 + offset, last_));
  }

  const std::uint32_t* words_;
  std::uint32_t last_;
  std::uint32_t position_;
  std::uint32_t high_;
  std::uint32_t low_;
  std::uint32_t ahead_;
};

/// Returns whether every strip ended where it should.
template <typename Sample>
__device__ __forceinline__ bool read_residuals(const std::uint32_t* words, std::uint32_t count,
                                               const TileHead& head, int rows, Cell<Sample>* cells,
                                               int lane) {
  const int depth = sizeof(Sample) == 1 ? 8 : head.depth;
  const std::uint32_t length =
      head.length_in(AheadReader(words, count, head.length_bit(lane)).peek());
  const std::uint32_t end = head.first_strip_bit() + running_sum(length, lane);
  AheadReader reader(words, count, end - length);
  Activity<Sample> activity;
  if (length == 0) {
    for (int row = 0; row < rows; ++row) cells[row * strips] = 0;
  } else {
    for (int row = 0; row < rows; ++row) cells[row * strips] = read_group(depth, activity, reader);
  }
  return __all_sync(whole_warp, reader.position() == end && end <= 32 * count);
}

/// A sample needs its left neighbour, so each lane runs one row behind the lane before it.
template <typename Sample>
__device__ __forceinline__ void restore_samples(const TileHead& head, int rows, Cell<Sample>* cells,
                                                int lane) {
  const int depth = sizeof(Sample) == 1 ? 8 : head.depth;
  Predictor predictor(head.first);
  std::uint32_t last = 0;
  Cell<Sample> residuals = cells[0];
#pragma unroll 2
  for (int step = 0; step < rows + strips - 1; ++step) {
    const std::uint32_t left = from_left(last, head.first, lane);
    const int row = step - lane;
    if (static_cast<unsigned>(row) >= static_cast<unsigned>(rows)) continue;
    const Group samples = predictor.restore(group_of<Sample>(residuals, depth), left);
    residuals = cells[(row + 1) * strips];
    cells[row * strips] = cell_of<Sample>(samples);
    last = samples[3];
  }
}

/// Returns the tile's share of the fingerprint.
template <typename Sample>
__device__ __forceinline__ std::uint32_t add_previous(const Sheet& before, int index,
                                                      Cell<Sample>* cells, int lane) {
  const StripSource<Sample> reference(before, lane);
  Fingerprint fingerprint(index, lane);
#pragma unroll 4
  for (int row = 0; row < before.rows; ++row) {
    const Group earlier = row_of(reference, row);
    fingerprint.add(earlier);
    Cell<Sample>& cell = cells[row * strips];
    cell = cell_of<Sample>(undo_difference(group_of<Sample>(cell), earlier));
  }
  return warp_sum(fingerprint.value());
}

template <typename Sample>
__device__ __forceinline__ void write_picture(const Sheet& tile, const Cell<Sample>* rectangle,
                                              int lane) {
  const auto* samples = reinterpret_cast<const Sample*>(rectangle);
  const auto row_at = [&](int row) { return tile.data + row * tile.pitch; };
  const bool whole_cells =
      tile.row_samples % strip_width == 0 &&
      (reinterpret_cast<std::uintptr_t>(tile.data) | tile.pitch) % sizeof(Cell<Sample>) == 0;
  if (!whole_cells) {
    for (int at = lane; at < tile.row_samples; at += 32) {
      const SamplePlace<Sample> place(tile, at);
      for (int row = 0; row < tile.rows; ++row) {
        reinterpret_cast<Sample*>(row_at(row))[at] = place.in(samples + row * tile_width);
      }
    }
    return;
  }
  if (lane * strip_width >= tile.row_samples) return;
  if (tile.components == 1) {
#pragma unroll 8
    for (int row = 0; row < tile.rows; ++row) {
      reinterpret_cast<Cell<Sample>*>(row_at(row))[lane] = rectangle[row * strips + lane];
    }
    return;
  }
  SamplePlace<Sample> places[strip_width];
  for (int i = 0; i < strip_width; ++i) places[i] = {tile, lane * strip_width + i};
#pragma unroll 2
  for (int row = 0; row < tile.rows; ++row) {
    Cell<Sample> cell = 0;
    for (int i = 0; i < strip_width; ++i) {
      cell |= Cell<Sample>{places[i].in(samples + row * tile_width)} << (i * sample_bits<Sample>);
    }
    reinterpret_cast<Cell<Sample>*>(row_at(row))[lane] = cell;
  }
}

template <typename Sample>
__device__ __forceinline__ Fault unpack_tile(FrameWork& work, const Header& header, int index,
                                             Cell<Sample>* rectangle, int lane) {
  if ((header.flags & is_stored) != 0) {
    copy_tile<Sample>(work.frame, work.stored, index, lane);
    return Fault::none;
  }
  const int tiles = work.frame.tiles();
  const auto* const body = reinterpret_cast<const std::uint32_t*>(&header + 1);
  const std::uint32_t begin = index == 0 ? 0 : __ldg(body + index - 1);
  const std::uint32_t end = __ldg(body + index);
  if (!tile_is_inside(begin, end, tiles, header)) return Fault::bad_body;
  const std::uint32_t* const words = body + tiles + begin;
  const std::uint32_t count = end - begin;
  for (std::uint32_t at = 8 * lane; at < count; at += 8 * 32) {
    asm volatile("prefetch.global.L1 [%0];" ::"l"(words + at));
  }
  const TileHead head = TileHead::of(__ldg(words));
  if (!head.fits<Sample>(count, header)) return Fault::bad_body;

  const Sheet tile = work.frame.tile<Sample>(index);
  if (head.predicted) prefetch_tile<Sample>(work.previous.tile<Sample>(index), lane);
  Cell<Sample>* const cells = rectangle + lane;
  if (!read_residuals<Sample>(words, count, head, tile.rows, cells, lane)) return Fault::bad_body;
  restore_samples<Sample>(head, tile.rows, cells, lane);
  const std::uint32_t share =
      head.predicted ? add_previous<Sample>(work.previous.tile<Sample>(index), index, cells, lane)
                     : 0;
  __syncwarp();
  write_picture<Sample>(tile, rectangle, lane);

  if (lane != 0 || (header.flags & is_predicted) == 0) return Fault::none;
  atomicAdd(&work.fingerprint, share);
  __threadfence();
  if (atomicAdd(&work.tiles_counted, 1) != tiles - 1) return Fault::none;
  __threadfence();
  return atomicAdd(&work.fingerprint, 0) == header.detail ? Fault::none : Fault::wrong_previous;
}

/// The host may not have seen the header, and knows only what the caller expects.
__device__ Fault fault_in_header(const Header& header, const FrameWork& work) {
  const Header& expected = work.header;
  if (header.magic != frame_magic || header.codec != expected.codec ||
      header.format != expected.format || header.width != expected.width ||
      header.height != expected.height) {
    return Fault::other_contents;
  }
  if (header.unpacked_bytes != expected.unpacked_bytes || (header.flags & ~frame_flags) != 0) {
    return Fault::bad_header;
  }
  return frame_fault(header, work.frame.tiles(), work.previous.tiles() > 0);
}

__global__ void __launch_bounds__(32) unpack_tiles(FrameWork* frames) {
  // With a spare row, which restore_samples reads ahead into.
  __shared__ Cell<std::uint16_t> rectangle[(tile_rows<std::uint16_t> + 1) * strips];
  FrameWork& work = frames[blockIdx.y];
  const int index = static_cast<int>(blockIdx.x);
  const int lane = static_cast<int>(threadIdx.x);
  if (index >= work.frame.tiles() || work.state->fault != Fault::none) return;
  const auto& header = *reinterpret_cast<const Header*>(work.state->record);
  Fault fault = fault_in_header(header, work);
  if (fault == Fault::none) {
    fault = work.frame.wide
                ? unpack_tile<std::uint16_t>(work, header, index, rectangle, lane)
                : unpack_tile<std::uint8_t>(work, header, index,
                                            reinterpret_cast<Cell<std::uint8_t>*>(rectangle), lane);
  }
  if (fault != Fault::none && lane == 0) work.state->outcome->fault = fault;
}

}  // namespace

cudaError_t launch_frame_unpacking(FrameWork* frames, int count, int most_tiles,
                                   cudaStream_t stream) {
  unpack_tiles<<<dim3(most_tiles, count), 32, 0, stream>>>(frames);
  return cudaGetLastError();
}

}  // namespace framewell::cuda
