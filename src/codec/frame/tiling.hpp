#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <framewell/frame.hpp>

#include "core/host_device.hpp"

/// The frame codec. A tile is a warp's work, and each of its strips a thread's.
namespace framewell::codec {

inline constexpr int strips = 32;
inline constexpr int strip_width = 4;
inline constexpr int tile_width = strips * strip_width;

/// A tile has 8 KiB at either depth.
template <typename Sample>
inline constexpr int tile_rows = 64 / sizeof(Sample);

/// Rows of interleaved components: a plane, every other row of a mosaic, or a tile of either.
struct Sheet {
  std::byte* data = nullptr;
  std::int64_t pitch = 0;
  int row_samples = 0;
  int rows = 0;
  int components = 1;
  bool less_green = false;  ///< The first and third are coded as differences from the second.
};

/// Each component takes whole strips, so three leave two strips empty.
FRAMEWELL_HOST_DEVICE int columns_of_each(int components) {
  return strips / components * strip_width;
}

/// A frame's tiles are numbered sheet after sheet, row by row.
struct Tiling {
  std::array<Sheet, 3> sheets{};
  std::array<int, 3> ends{};  ///< How many tiles there are up to each sheet's end.
  bool wide = false;          ///< Samples have 16 bits.

  FRAMEWELL_HOST_DEVICE int tiles() const { return ends[2]; }

  template <typename Sample>
  FRAMEWELL_HOST_DEVICE Sheet tile(int index) const {
    const int sheet = static_cast<int>(index >= ends[0]) + static_cast<int>(index >= ends[1]);
    if (sheet > 0) index -= ends[sheet - 1];
    Sheet part = sheets[sheet];
    const int span = columns_of_each(part.components) * part.components;
    const int across = (part.row_samples + span - 1) / span;
    const int left = index % across * span;
    const int top = index / across * tile_rows<Sample>;
    part.data += top * part.pitch + left * std::int64_t{sizeof(Sample)};
    part.row_samples = std::min(span, part.row_samples - left);
    part.rows = std::min(int{tile_rows<Sample>}, part.rows - top);
    return part;
  }
};

/// For a view with its planes filled in. One of no width has no tiles.
Tiling tiling_of(const FrameView& view);

/// The same picture with its planes one after another from `data`, and no padding.
FrameView dense_view(FrameView view, const std::byte* data);

}  // namespace framewell::codec
