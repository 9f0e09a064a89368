#pragma once

#include "codec/frame/tile_head.hpp"
#include "cuda/codec/frame_work.hpp"
#include "cuda/codec/warp.cuh"

namespace framewell::cuda {

/// A StripSource for the usual tiles, which gets a row's four samples in one load.
class AlignedSource {
 public:
  using Sample = std::uint8_t;
  using Fetched = uint2;

  __device__ static bool reads(const codec::Sheet& tile) {
    return tile.components <= 2 &&
           (reinterpret_cast<std::uintptr_t>(tile.data) | tile.pitch | tile.row_samples) % 8 == 0;
  }

  __device__ AlignedSource(const codec::Sheet& tile, int strip) : pitch_(tile.pitch) {
    const auto places = codec::StripSource<Sample>(tile, strip).places();
    data_ = tile.data + (places[0] & ~7U);
    for (int i = 0; i < codec::strip_width; ++i) choice_ |= places[i] % 8 << 4 * i;
  }

  __device__ Fetched fetch(int row) const {
    return __ldcg(reinterpret_cast<const uint2*>(data_ + row * pitch_));
  }
  __device__ codec::Group arrange(const Fetched& fetched) const {
    return codec::group_of<Sample>(__byte_perm(fetched.x, fetched.y, choice_));
  }

 private:
  const std::byte* data_;
  std::int64_t pitch_;
  std::uint32_t choice_ = 0;
};

/// Asks for all of a tile at once, as its rows are then read one by one.
template <typename Sample>
__device__ __forceinline__ void prefetch_tile(const codec::Sheet& tile, int lane) {
  const int last = tile.row_samples * static_cast<int>(sizeof(Sample)) - 1;
  for (int row = lane; row < tile.rows; row += 32) {
    for (int at = 0; at <= static_cast<int>(sizeof(Sample)); ++at) {
      asm volatile(
          "prefetch.global.L2 [%0];" ::"l"(tile.data + row * tile.pitch + min(128 * at, last)));
    }
  }
}

/// By one warp.
template <typename Sample>
__device__ void copy_tile(const codec::Tiling& to, const codec::Tiling& from, int index, int lane) {
  const codec::Sheet target = to.tile<Sample>(index);
  const codec::Sheet source = from.tile<Sample>(index);
  for (int at = lane; at < target.row_samples; at += 32) {
#pragma unroll 8
    for (int row = 0; row < target.rows; ++row) {
      reinterpret_cast<Sample*>(target.data + row * target.pitch)[at] =
          __ldg(reinterpret_cast<const Sample*>(source.data + row * source.pitch) + at);
    }
  }
}

}  // namespace framewell::cuda
