#pragma once

#include <algorithm>
#include <cstring>

#include <framewell/limits.hpp>

#include "codec/record.hpp"
#include "core/host_device.hpp"

/// The framing of LZ4 and Zstandard records, for both devices. docs/pack-format.md specifies it.
namespace framewell::codec {

inline constexpr std::int64_t least_chunk_bytes = 4 << 10;

inline constexpr std::uint32_t lz4_magic = 0x184D2204;
inline constexpr std::uint32_t zstd_magic = 0xFD2FB528;
inline constexpr std::uint32_t padding_magic = 0x184D2A58;
/// In the word before an LZ4 block, beside its size.
inline constexpr std::uint32_t lz4_stored_bit = 0x80000000;
inline constexpr int lz4_word_bytes = 4;

template <typename T>
FRAMEWELL_HOST_DEVICE T load_unaligned(const std::byte* from) {
  T value;
  memcpy(&value, from, sizeof value);
  return value;
}

/// Writes the lowest `bytes` of `value`, and returns their end.
FRAMEWELL_HOST_DEVICE std::byte* put_number(std::byte* to, std::uint64_t value, int bytes) {
  for (int i = 0; i < bytes; ++i) to[i] = static_cast<std::byte>(value >> 8 * i);
  return to + bytes;
}

/// A chunk inside a record, without the word before an LZ4 block.
struct PackedChunk {
  const std::byte* data = nullptr;  ///< Null if the record is damaged.
  std::int64_t bytes = 0;
  bool plain = false;  ///< These are the contents themselves.
};

/// After the header come a table of where each chunk ends, the chunks, and padding. For LZ4 the
/// chunks are the blocks of one frame, and for Zstandard each is a frame.
struct ChunkLayout {
  static constexpr int entry_bytes = 8;
  static constexpr int skippable_bytes = 8;  ///< Such a frame's magic number and length.
  static constexpr int lz4_start_bytes = 7;
  static constexpr int zstd_start_bytes = 9;
  static constexpr int zstd_block_start_bytes = 3;
  static constexpr int zstd_block_bytes = 128 << 10;

  bool lz4 = true;
  std::int64_t bytes = 0;
  std::int64_t chunk_bytes = 0;

  static constexpr ChunkLayout of(const Header& header) {
    return {header.codec == static_cast<int>(Codec::lz4), header.unpacked_bytes, header.detail};
  }

  constexpr std::int64_t count() const { return (bytes + chunk_bytes - 1) / chunk_bytes; }
  constexpr std::int64_t size_of(std::int64_t chunk) const {
    return std::min(chunk_bytes, bytes - chunk * chunk_bytes);
  }

  static constexpr std::int64_t entry_at(std::int64_t chunk) {
    return header_bytes + chunk * entry_bytes;
  }
  constexpr std::int64_t skip_bytes() const { return entry_at(count()) - skippable_bytes; }
  constexpr std::int64_t chunks_at() const {
    return entry_at(count()) + (lz4 ? lz4_start_bytes : 0);
  }
  /// What comes before a library's output in a chunk.
  constexpr int word_bytes() const { return lz4 ? lz4_word_bytes : 0; }

  /// What `size` bytes take uncompressed, and so the most that a writer lets them take.
  constexpr std::int64_t stored_bytes(std::int64_t size) const {
    if (lz4) return lz4_word_bytes + size;
    const std::int64_t blocks = (size + zstd_block_bytes - 1) / zstd_block_bytes;
    return zstd_start_bytes + blocks * zstd_block_start_bytes + size;
  }

  constexpr std::int64_t bound() const {
    const std::int64_t most = chunks_at() + bytes / chunk_bytes * stored_bytes(chunk_bytes) +
                              stored_bytes(bytes % chunk_bytes) + word_bytes() + skippable_bytes;
    return (most + record_alignment - 1) / record_alignment * record_alignment;
  }

  /// Writes a chunk uncompressed, by `copy(to, from, bytes)`. Of threads that share the copying,
  /// one writes the `framing`.
  template <typename Copy>
  FRAMEWELL_HOST_DEVICE void store(std::byte* to, const std::byte* from, std::int64_t size,
                                   bool framing, Copy copy) const {
    if (lz4) {
      if (framing) put_number(to, size | lz4_stored_bit, lz4_word_bytes);
      copy(to + lz4_word_bytes, from, size);
      return;
    }
    // One segment whose size takes four bytes, then raw blocks.
    if (framing) put_number(put_number(put_number(to, zstd_magic, 4), 0xA0, 1), size, 4);
    to += zstd_start_bytes;
    for (std::int64_t at = 0; at < size; at += zstd_block_bytes) {
      const std::int64_t block = std::min(size - at, std::int64_t{zstd_block_bytes});
      if (framing)
        put_number(to, block << 3 | (at + block == size ? 1 : 0), zstd_block_start_bytes);
      copy(to + zstd_block_start_bytes, from + at, block);
      to += zstd_block_start_bytes + block;
    }
  }

  /// Completes a record, but for its checksums, round chunks that reach to `end`. Returns its size.
  FRAMEWELL_HOST_DEVICE std::int64_t close(std::byte* record, Header header,
                                           std::int64_t end) const {
    if (lz4) {
      // Independent blocks of up to 4 MiB, and the hash of those two bytes.
      put_number(put_number(record + entry_at(count()), lz4_magic, 4), 0x737060, 3);
      put_number(record + end, 0, lz4_word_bytes);
      end += lz4_word_bytes;
    }
    if (end % record_alignment != 0) {
      const int zeros = static_cast<int>(-(end + skippable_bytes) & (record_alignment - 1));
      memset(put_number(put_number(record + end, padding_magic, 4), zeros, 4), 0, zeros);
      end += skippable_bytes + zeros;
    }
    header.skip_bytes = static_cast<std::uint32_t>(skip_bytes());
    header.packed_bytes = end;
    memcpy(record, &header, sizeof header);
    return end;
  }

  /// By the table, and so where the chunk before it ends.
  FRAMEWELL_HOST_DEVICE std::int64_t begin_of(const std::byte* record, std::int64_t chunk) const {
    return chunk == 0 ? chunks_at() : load_unaligned<std::int64_t>(record + entry_at(chunk - 1));
  }

  /// For a record whose header has passed `has_sound_chunks`.
  FRAMEWELL_HOST_DEVICE PackedChunk find(const std::byte* record, std::int64_t packed_bytes,
                                         std::int64_t chunk) const {
    const std::int64_t begin = begin_of(record, chunk);
    const std::int64_t end = begin_of(record, chunk + 1);
    if (begin < chunks_at() || end > packed_bytes || end <= begin) return {};
    const std::int64_t size = end - begin - word_bytes();
    if (size < 1 || end - begin > stored_bytes(size_of(chunk))) return {};
    if (!lz4) return {record + begin, size};
    const auto word = load_unaligned<std::uint32_t>(record + begin);
    const bool plain = (word & lz4_stored_bit) != 0;
    if ((word & ~lz4_stored_bit) != size || (plain && size != size_of(chunk))) return {};
    return {record + begin + lz4_word_bytes, size, plain};
  }
};

static_assert(ChunkLayout{true, limits::pack_bytes, least_chunk_bytes}.skip_bytes() <= UINT32_MAX);

/// Whether the chunks' size is allowed, and the record is long enough for their table.
constexpr bool has_sound_chunks(const Header& header) {
  const ChunkLayout layout = ChunkLayout::of(header);
  return layout.chunk_bytes >= least_chunk_bytes &&
         layout.chunk_bytes <= limits::pack_chunk_bytes &&
         header.skip_bytes == layout.skip_bytes() && header.packed_bytes >= layout.chunks_at();
}

}  // namespace framewell::codec
