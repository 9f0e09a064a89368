#pragma once

#include "codec/frame/rice.hpp"
#include "codec/record.hpp"

/// A frame's body is the end of each tile, in words, and then the tiles. A tile is its head, its
/// strips' lengths in bits, and the strips. A strip of no length has only residuals of zero.
namespace framewell::codec {

inline constexpr int max_length_bits = 12;
inline constexpr int max_tile_words = 1 + max_length_bits + strips * max_strip_words;

struct TileHead {
  std::uint32_t first = 0;  ///< Its top left sample, as in a Group.
  int depth = 8;
  int length_bits = 0;  ///< For each strip, so all of them take as many words.
  bool predicted = false;

  FRAMEWELL_HOST_DEVICE std::uint32_t word() const {
    return first | static_cast<std::uint32_t>(predicted) << 9 | depth << 4 | length_bits;
  }

  FRAMEWELL_HOST_DEVICE static TileHead of(std::uint32_t word) {
    return {.first = word & 0xFFFF0000U,
            .depth = static_cast<int>(word >> 4 & 31),
            .length_bits = static_cast<int>(word & 15),
            .predicted = (word >> 9 & 1) != 0};
  }

  /// Whether a tile of so many words can be read by it.
  template <typename Sample>
  FRAMEWELL_HOST_DEVICE bool fits(std::uint32_t words, const Header& header) const {
    return depth >= 8 && depth <= sample_bits<Sample> && length_bits <= max_length_bits &&
           words > static_cast<std::uint32_t>(length_bits) &&
           (!predicted || (header.flags & is_predicted) != 0);
  }

  FRAMEWELL_HOST_DEVICE std::uint32_t first_strip_bit() const { return 32 * (1 + length_bits); }
  FRAMEWELL_HOST_DEVICE std::uint32_t length_bit(int strip) const {
    return 32 + strip * length_bits;
  }
  /// From the 32 bits at length_bit().
  FRAMEWELL_HOST_DEVICE std::uint32_t length_in(std::uint32_t window) const {
    return window >> 1 >> (31 - length_bits);
  }
};

/// Otherwise the frame is stored as it is, so that nothing grows.
FRAMEWELL_HOST_DEVICE bool worth_coding(std::int64_t body_words, const Header& header) {
  return 4 * body_words < header.unpacked_bytes;
}

/// Completes a header but for its checksums. Returns its body's bytes, without the padding.
FRAMEWELL_HOST_DEVICE std::int64_t conclude(Header& header, std::int64_t body_words,
                                            std::uint32_t fingerprint) {
  const bool coded = worth_coding(body_words, header);
  const std::int64_t bytes = coded ? 4 * body_words : header.unpacked_bytes;
  header.flags = coded ? header.flags : (header.flags & ~is_predicted) | is_stored;
  header.detail = coded ? fingerprint : 0;
  header.packed_bytes = header_bytes + ((bytes + record_alignment - 1) & -record_alignment);
  return bytes;
}

/// Whether a record has the room for its table or its stored planes, and the frame that it needs.
FRAMEWELL_HOST_DEVICE Fault frame_fault(const Header& header, int tiles, bool has_previous) {
  const bool stored = (header.flags & is_stored) != 0;
  const std::int64_t least = stored ? header.unpacked_bytes : std::int64_t{4} * tiles;
  if (header.packed_bytes - header_bytes < least) return Fault::bad_body;
  return (header.flags & is_predicted) != 0 && !has_previous ? Fault::needs_previous : Fault::none;
}

/// Whether a tile's words, counted from the table's end, lie in the record.
FRAMEWELL_HOST_DEVICE bool tile_is_inside(std::uint32_t begin, std::uint32_t end, int tiles,
                                          const Header& header) {
  return begin < end && end - begin <= max_tile_words &&
         header_bytes + 4 * (std::int64_t{tiles} + end) <= header.packed_bytes;
}

}  // namespace framewell::codec
