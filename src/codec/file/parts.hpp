#pragma once

#include <optional>
#include <vector>

#include <framewell/pack_file.hpp>

#include "codec/record.hpp"
#include "core/os_file.hpp"

/// A file is a head, records and an index. These are the first and the last, its own parts.
namespace framewell::codec {

/// Starts a file that the stock lz4 and zstd commands must refuse, and not take for an empty one.
inline constexpr std::uint32_t file_magic = 0x4B505746;  // "FWPK"
/// Starts every other part. Those commands pass over it.
inline constexpr std::uint32_t part_magic = 0x184D2A56;

enum class RecordKind { bytes, key_frame, predicted_frame };

RecordKind kind_of(const Header& header);

/// A record's line in the index. Offsets are multiples of 16, which leaves room for the kind.
class Entry {
 public:
  Entry() = default;
  Entry(std::int64_t offset, RecordKind kind) : bits_(offset | static_cast<int>(kind)) {}

  std::int64_t offset() const { return bits_ & -record_alignment; }
  RecordKind kind() const { return static_cast<RecordKind>(bits_ & (record_alignment - 1)); }

 private:
  std::int64_t bits_ = 0;
};

/// Throws for metadata that a reader would refuse.
void check_metadata(const PackMetadata& metadata);
std::vector<std::byte> make_head(const PackMetadata& metadata, bool skippable);
std::vector<std::byte> make_index(std::int64_t offset, std::span<const Entry> entries);
/// Fills in the checksum of a part that is otherwise complete.
void seal_part(std::span<std::byte> part);

struct Head {
  std::int64_t end = 0;                  ///< As it says, even if it is damaged.
  std::optional<PackMetadata> metadata;  ///< Unset if it is damaged or cut off.
};

struct Index {
  std::int64_t offset = 0;
  std::vector<Entry> entries;
};

/// Nothing unless the file starts like a head. No one changed byte hides that.
std::optional<Head> read_head(const os::File& file);
/// Nothing unless the file ends with a sound index. Both throw for a later version.
std::optional<Index> read_index(const os::File& file);

/// Whether a file starts or ends as ours do. It reads a few bytes.
bool looks_packed(const os::File& file);

}  // namespace framewell::codec
