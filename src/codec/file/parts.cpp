#include "codec/file/parts.hpp"

#include <zlib.h>

#include <cmath>
#include <cstring>

#include <framewell/limits.hpp>

#include "codec/file/fields.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell::codec {
namespace {

constexpr std::uint32_t head_tag = 0x44485746;   // "FWHD"
constexpr std::uint32_t index_tag = 0x58495746;  // "FWIX"

struct PartStart {
  std::uint32_t magic = 0;
  std::uint32_t skip_bytes = 0;  ///< From the next field to the part's end.
  std::uint32_t tag = 0;
  std::uint32_t version = 0;

  std::int64_t part_bytes() const { return std::int64_t{skip_bytes} + offsetof(PartStart, tag); }
  bool is_head() const { return magic == file_magic || magic == part_magic || tag == head_tag; }
};

struct PartEnd {
  std::uint32_t part_bytes = 0;
  std::uint32_t crc = 0;  ///< Of all before it.
};

constexpr std::int64_t wrapping_bytes = sizeof(PartStart) + sizeof(PartEnd);

/// What lies outside the file reads as zeros.
template <typename Value>
Value value_at(const os::File& file, std::int64_t offset) {
  Value value;
  if (offset < 0 || offset >= file.size()) return value;
  const auto count = std::min<std::size_t>(sizeof value, file.size() - offset);
  file.read_at(offset, {reinterpret_cast<std::byte*>(&value), count});
  return value;
}

std::uint32_t crc_of_part(std::span<const std::byte> part) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(part.data()), part.size() - sizeof PartEnd::crc);
}

std::vector<std::byte> wrap(std::uint32_t magic, std::uint32_t tag, const FieldWriter& payload) {
  const auto bytes = static_cast<std::uint32_t>(
      round_up(std::ssize(payload.bytes) + wrapping_bytes, record_alignment));
  const auto skip_bytes = static_cast<std::uint32_t>(bytes - offsetof(PartStart, tag));
  FieldWriter part;
  part.add(PartStart{magic, skip_bytes, tag, format_version});
  part.add_bytes(payload.bytes);
  part.bytes.resize(bytes - sizeof(PartEnd));
  part.add(PartEnd{bytes});
  seal_part(part.bytes);
  return std::move(part.bytes);
}

/// The payload with its padding, or nothing for a part that is damaged or longer than `limit`.
std::optional<std::vector<std::byte>> unwrap(const os::File& file, std::int64_t offset,
                                             std::uint32_t tag, std::int64_t limit) {
  const auto start = value_at<PartStart>(file, offset);
  const std::int64_t bytes = start.part_bytes();
  if (start.tag != tag || bytes < wrapping_bytes || bytes % record_alignment != 0 ||
      bytes > std::min(limit, file.size() - offset)) {
    return std::nullopt;
  }
  std::vector<std::byte> part(bytes);
  file.read_at(offset, part);
  const auto end = FieldReader(std::span(part).last(sizeof(PartEnd))).take<PartEnd>();
  if (end.part_bytes != bytes || end.crc != crc_of_part(part)) return std::nullopt;
  if (start.version > format_version) {
    fail(ErrorCode::unsupported, "{} is of version {} of the format; use a newer Framewell",
         file.name(), start.version);
  }
  part.resize(bytes - sizeof(PartEnd));
  part.erase(part.begin(), part.begin() + sizeof start);
  return part;
}

FieldWriter fields_of(const PackMetadata& metadata) {
  FieldWriter fields;
  fields.add(metadata.frame_rate);
  fields.add_text(metadata.source);
  fields.add(static_cast<std::uint32_t>(metadata.tags.size()));
  for (const auto& [name, value] : metadata.tags) {
    fields.add_text(name);
    fields.add_text(value);
  }
  return fields;
}

bool is_rate(double rate) { return std::isfinite(rate) && rate >= 0; }

std::optional<PackMetadata> metadata_in(FieldReader fields) {
  PackMetadata metadata{.frame_rate = fields.take<double>(), .source = fields.take_text()};
  for (auto left = fields.take<std::uint32_t>(); left > 0 && !fields.ran_out(); --left) {
    const std::string name = fields.take_text();
    metadata.tags[name] = fields.take_text();
  }
  if (fields.ran_out() || !is_rate(metadata.frame_rate)) return std::nullopt;
  return metadata;
}

/// Where the file's last bytes say that its last part starts.
std::int64_t last_part(const os::File& file) {
  return file.size() -
         value_at<PartEnd>(file, file.size() - std::int64_t{sizeof(PartEnd)}).part_bytes;
}

}  // namespace

RecordKind kind_of(const Header& header) {
  if (header.format == 0) return RecordKind::bytes;
  return (header.flags & is_predicted) != 0 ? RecordKind::predicted_frame : RecordKind::key_frame;
}

void check_metadata(const PackMetadata& metadata) {
  if (!is_rate(metadata.frame_rate)) {
    fail(ErrorCode::invalid_argument, "a frame rate of {} is not possible; 0 means unknown",
         metadata.frame_rate);
  }
  if (const auto size = std::ssize(fields_of(metadata).bytes); size > limits::pack_metadata_bytes) {
    fail(ErrorCode::limit_exceeded, "{} bytes of metadata are past the limit of {}", size,
         limits::pack_metadata_bytes);
  }
}

std::vector<std::byte> make_head(const PackMetadata& metadata, bool skippable) {
  return wrap(skippable ? part_magic : file_magic, head_tag, fields_of(metadata));
}

std::vector<std::byte> make_index(std::int64_t offset, std::span<const Entry> entries) {
  FieldWriter fields;
  fields.add(offset);
  fields.add<std::int64_t>(std::ssize(entries));
  fields.add_bytes(std::as_bytes(entries));
  return wrap(part_magic, index_tag, fields);
}

void seal_part(std::span<std::byte> part) {
  const std::uint32_t crc = crc_of_part(part);
  std::memcpy(part.last(sizeof crc).data(), &crc, sizeof crc);
}

std::optional<Head> read_head(const os::File& file) {
  const auto start = value_at<PartStart>(file, 0);
  if (!start.is_head()) return std::nullopt;
  const auto payload = unwrap(file, 0, head_tag, limits::pack_metadata_bytes + 2 * wrapping_bytes);
  return Head{start.part_bytes(), payload ? metadata_in(FieldReader(*payload)) : std::nullopt};
}

std::optional<Index> read_index(const os::File& file) {
  Index index{last_part(file)};
  // An index cannot be much longer than the entries of the records that fit before it.
  const std::int64_t most_entries = std::min(index.offset / header_bytes, limits::pack_records);
  const auto payload =
      unwrap(file, index.offset, index_tag, most_entries * std::int64_t{sizeof(Entry)} + 64);
  if (!payload || index.offset + std::ssize(*payload) + wrapping_bytes != file.size()) return {};

  FieldReader fields(*payload);
  // Or it is the index of another file, which this one holds as bytes and was cut off after.
  if (fields.take<std::int64_t>() != index.offset) return std::nullopt;
  std::int64_t least = 0;
  for (auto left = fields.take<std::uint64_t>(); left > 0 && !fields.ran_out(); --left) {
    const auto entry = fields.take<Entry>();
    if (entry.offset() < least || entry.offset() > index.offset - header_bytes ||
        entry.kind() > RecordKind::predicted_frame) {
      return std::nullopt;
    }
    least = entry.offset() + header_bytes;
    index.entries.push_back(entry);
  }
  if (fields.ran_out()) return std::nullopt;
  return index;
}

bool looks_packed(const os::File& file) {
  const auto start = value_at<PartStart>(file, 0);
  if (start.is_head() || start.magic == frame_magic || start.magic == skippable_magic) return true;
  // The index's own offset tells it from that of a file at the end of an archive.
  const std::int64_t offset = last_part(file);
  return value_at<PartStart>(file, offset).tag == index_tag &&
         value_at<Entry>(file, offset + std::int64_t{sizeof start}).offset() == offset;
}

}  // namespace framewell::codec
