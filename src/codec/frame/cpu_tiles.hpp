#pragma once

#include <optional>

#include "codec/frame/tile_head.hpp"

namespace framewell::codec {

struct PackedTile {
  std::uint32_t words = 0;
  std::uint32_t fingerprint = 0;  ///< Its share of the frame's.
};

/// `to` has room for max_tile_words.
PackedTile pack_tile(const Tiling& frame, const Tiling& previous, int index, std::uint32_t* to);

/// Reads words of any alignment. Returns its share of the fingerprint, or nothing if it is damaged.
std::optional<std::uint32_t> unpack_tile(std::span<const std::byte> from, const Header& header,
                                         const Tiling& frame, const Tiling& previous, int index);

}  // namespace framewell::codec
