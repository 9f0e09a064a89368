#pragma once

#include "codec/file/common.hpp"
#include "codec/file/parts.hpp"

namespace framewell::codec {

/// Finds and reads a file's records, by its index or else by walking from one to the next.
class RecordFile {
 public:
  explicit RecordFile(const std::filesystem::path& path);

  const std::string& name() const { return file_.name(); }
  const PackMetadata& metadata() const { return metadata_; }
  const std::optional<Error>& damage() const { return damage_; }
  std::int64_t count() const { return std::ssize(index_.entries); }
  std::int64_t frame_count() const { return frame_count_; }
  double disk_ms() const { return disk_ms_; }

  RecordKind kind(std::int64_t position) const { return index_.entries[position].kind(); }
  /// For count(), where the last record ends.
  std::int64_t offset(std::int64_t position) const;

  /// Throws unless it is sound and agrees with the index. The message names no file.
  Header header(std::int64_t position);
  /// The records from `first` to before `end`, until the next call.
  const std::byte* load(std::int64_t first, std::int64_t end);

 private:
  Header header_at(std::int64_t offset);
  void read_at(std::int64_t offset, std::span<std::byte> bytes);
  /// Returns why it stopped, unless that was at the end of the file.
  std::optional<Error> walk_from(std::int64_t offset);

  os::File file_;
  PackMetadata metadata_;
  Index index_;
  std::int64_t frame_count_ = 0;
  std::optional<Error> damage_;
  Room loaded_;
  double disk_ms_ = 0;
};

/// Whether an error is the data's fault, and not the disk's or a device's.
bool blames_data(const Error& error);

}  // namespace framewell::codec
