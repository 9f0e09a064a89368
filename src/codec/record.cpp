#include "codec/record.hpp"

#include <zlib.h>

#include <array>
#include <cstring>

#include <framewell/limits.hpp>

#include "codec/chunks/layout.hpp"
#include "core/fail.hpp"
#include "core/pick.hpp"
#include "core/pixel_layout.hpp"

namespace framewell {

std::string_view to_string(Codec codec) noexcept { return pick(codec, {"frame", "lz4", "zstd"}); }

namespace codec {
namespace {

/// No sound record is past these, for each codec. So a lie about a size allocates little.
constexpr std::array<std::int64_t, 3> highest_ratios{1 << 11, 1 << 8, 1 << 15};

std::uint32_t crc_of(const void* data, std::int64_t bytes) {
  return crc32_z(0, static_cast<const Bytef*>(data), bytes);
}

std::uint32_t crc_of(const Header& header) { return crc_of(&header, offsetof(Header, header_crc)); }

FrameView picture_of(const Header& header) {
  return {.format = static_cast<PixelFormat>(header.format - 1),
          .width = header.width,
          .height = header.height,
          .matrix = static_cast<ColorMatrix>(header.matrix),
          .range = static_cast<ColorRange>(header.range),
          .rotation = header.orientation % 4 * 90,
          .mirrored = header.orientation >= 4,
          .bits = header.bits};
}

bool picture_is_sound(const Header& header) {
  const FrameView view = picture_of(header);
  if (view.format > PixelFormat::bayer_gbrg16 || view.matrix > ColorMatrix::bt2020 ||
      view.range > ColorRange::full || header.orientation > 7 || view.width < 1 ||
      view.height < 1 || view.width > limits::frame_side || view.height > limits::frame_side) {
    return false;
  }
  const bool wide = layout_of(view.format).sample_bytes == 2;
  return (view.bits == 0 || (wide && view.bits >= 8 && view.bits <= 16)) &&
         header.unpacked_bytes == dense_bytes(view);
}

bool is_sound(const Header& header) {
  const bool frame_codec = header.codec == static_cast<int>(Codec::frame);
  const int known_flags = frame_codec ? frame_flags : int{has_checksum};
  return header.codec <= static_cast<int>(Codec::zstd) && (header.flags & ~known_flags) == 0 &&
         frame_codec == (header.magic == frame_magic) && header.packed_bytes >= header_bytes &&
         header.packed_bytes <= 2 * limits::pack_bytes &&
         header.packed_bytes % record_alignment == 0 && header.unpacked_bytes >= 0 &&
         header.unpacked_bytes <= limits::pack_bytes &&
         header.unpacked_bytes / highest_ratios[header.codec] <= header.packed_bytes &&
         (header.format == 0 ? !frame_codec : picture_is_sound(header)) &&
         (frame_codec || has_sound_chunks(header));
}

}  // namespace

Error error_for(Fault fault) {
  const std::string text(pick(
      fault,
      {"", "these bytes are not a packed record", "the record is cut short",
       "the record is of a later version of the format; use a newer Framewell",
       "the record's header is damaged", "the record is damaged: its checksum does not match",
       "the record is damaged: its contents do not decode",
       "the record is of another codec, format or size than was said; describe() gives its own",
       "the record was predicted from the frame before it; pass that as `previous`",
       "the record was predicted from another frame than `previous`"}));
  if (fault == Fault::later_version) return {ErrorCode::unsupported, text};
  return {fault >= Fault::other_contents ? ErrorCode::invalid_argument : ErrorCode::damaged_data,
          text};
}

void set_picture(Header& header, const FrameView& view) {
  header.format = static_cast<int>(view.format) + 1;
  header.width = view.width;
  header.height = view.height;
  header.unpacked_bytes = dense_bytes(view);
  header.matrix = static_cast<int>(view.matrix);
  header.range = static_cast<int>(view.range);
  header.orientation = view.rotation / 90 + (view.mirrored ? 4 : 0);
  header.bits = view.bits;
  if (!picture_is_sound(header)) {
    fail(ErrorCode::invalid_argument, "a frame's colour matrix or range is not one that exists");
  }
}

Header read_header(std::span<const std::byte> record) {
  Header header;
  if (record.size() >= sizeof header.magic) {
    std::memcpy(&header.magic, record.data(), sizeof header.magic);
  }
  if (header.magic != frame_magic && header.magic != skippable_magic) {
    throw error_for(Fault::not_a_record);
  }
  if (record.size() < sizeof header) throw error_for(Fault::cut_short);
  std::memcpy(&header, record.data(), sizeof header);
  if (header.header_crc != crc_of(header)) throw error_for(Fault::bad_header);
  if (header.version > format_version) throw error_for(Fault::later_version);
  if (header.version == 0 || !is_sound(header)) throw error_for(Fault::bad_header);
  return header;
}

RecordInfo info_of(const Header& header) {
  return {.version = header.version,
          .codec = static_cast<Codec>(header.codec),
          .checksum = (header.flags & has_checksum) != 0,
          .predicted = (header.flags & is_predicted) != 0,
          .packed_bytes = header.packed_bytes,
          .unpacked_bytes = header.unpacked_bytes,
          .frame = header.format == 0 ? std::nullopt : std::optional(picture_of(header)),
          .time = header.time,
          .index = header.index};
}

void seal(std::byte* record) {
  Header header;
  std::memcpy(&header, record, sizeof header);
  header.body_crc = (header.flags & has_checksum) == 0
                        ? 0
                        : crc_of(record + header_bytes, header.packed_bytes - header_bytes);
  header.header_crc = crc_of(header);
  std::memcpy(record, &header, sizeof header);
}

bool body_is_intact(const Header& header, const std::byte* record) {
  return (header.flags & has_checksum) == 0 ||
         header.body_crc == crc_of(record + header_bytes, header.packed_bytes - header_bytes);
}

}  // namespace codec
}  // namespace framewell
