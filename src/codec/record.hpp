#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include <framewell/pack.hpp>

/// A record is a header and a body. docs/pack-format.md specifies it.
namespace framewell::codec {

static_assert(std::endian::native == std::endian::little);

inline constexpr int format_version = 1;
inline constexpr int record_alignment = 16;

inline constexpr std::uint32_t frame_magic = 0x52465746;  // "FWFR"
/// LZ4 and Zstandard both pass over a frame that starts so, and the stock commands with them.
inline constexpr std::uint32_t skippable_magic = 0x184D2A57;

enum Flag : std::uint8_t { has_checksum = 1, is_predicted = 2, is_stored = 4 };
inline constexpr int frame_flags = has_checksum | is_predicted | is_stored;

struct alignas(record_alignment) Header {
  std::uint32_t magic = 0;
  std::uint32_t skip_bytes = 0;  ///< From the next field to the first standard frame.
  std::uint8_t version = format_version;
  std::uint8_t codec = 0;
  std::uint8_t flags = 0;
  std::uint8_t format = 0;  ///< The PixelFormat plus one, or 0 for bytes.
  std::uint16_t width = 0;
  std::uint16_t height = 0;
  std::int64_t packed_bytes = 0;  ///< With the header.
  std::int64_t unpacked_bytes = 0;
  double time = 0;
  std::int64_t index = 0;
  std::uint8_t matrix = 0;
  std::uint8_t range = 0;
  std::uint8_t orientation = 0;  ///< Quarter turns, plus 4 if mirrored.
  std::uint8_t bits = 0;
  /// For LZ4 and Zstandard the chunks' size, and for a predicted frame its reference's fingerprint.
  std::uint32_t detail = 0;
  std::uint32_t body_crc = 0;
  std::uint32_t header_crc = 0;  ///< Of all before it, even without `has_checksum`.
};

inline constexpr std::int64_t header_bytes = sizeof(Header);
static_assert(header_bytes == 64);

/// Why a record cannot be unpacked.
enum class Fault : std::int32_t {
  none,
  not_a_record,
  cut_short,
  later_version,
  bad_header,
  bad_checksum,
  bad_body,
  other_contents,  ///< Another codec, format or size than the caller said.
  needs_previous,
  wrong_previous,
};

Error error_for(Fault fault);

/// Sets all that a header says of a frame.
void set_picture(Header& header, const FrameView& view);

/// Checks the header of a record in host memory, of which the rest need not be there. Throws.
Header read_header(std::span<const std::byte> record);
RecordInfo info_of(const Header& header);

/// Fills in the checksums of a record in host memory that is otherwise complete.
void seal(std::byte* record);
/// Of a whole record in host memory. True without `has_checksum`.
bool body_is_intact(const Header& header, const std::byte* record);

}  // namespace framewell::codec
