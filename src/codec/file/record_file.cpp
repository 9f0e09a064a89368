#include "codec/file/record_file.hpp"

#include <algorithm>
#include <array>

#include <framewell/limits.hpp>

#include "core/clock.hpp"
#include "core/fail.hpp"

namespace framewell::codec {
namespace {

/// Opening a named pipe would wait for its writer.
const std::filesystem::path& regular(const std::filesystem::path& path) {
  std::error_code ignored;
  if (exists(path, ignored) && !is_regular_file(path, ignored)) {
    fail(ErrorCode::unreadable_source, "cannot read {}: it is a folder, a pipe or a device",
         path.string());
  }
  return path;
}

}  // namespace

RecordFile::RecordFile(const std::filesystem::path& path)
    : file_(regular(path), os::File::Mode::read) {
  if (!looks_packed(file_)) {
    fail(ErrorCode::damaged_data, "{} is {}", name(),
         file_.size() == 0 ? "empty" : "not a packed file");
  }
  const std::optional<Head> head = read_head(file_);
  std::optional<Index> index = read_index(file_);
  std::optional<Error> stop;
  if (index) {
    index_ = std::move(*index);
  } else {
    stop = walk_from(head ? head->end : 0);
    // Records that were saved as they are have no head, and need no index.
    if (head && !stop) stop.emplace(ErrorCode::damaged_data, "its index is missing");
  }
  frame_count_ = std::ranges::count_if(
      index_.entries, [](const Entry& entry) { return entry.kind() != RecordKind::bytes; });

  if (stop && stop->code() == ErrorCode::unsupported) {
    fail(stop->code(), "{}: {}", name(), stop->what());
  }
  if (head && head->metadata) metadata_ = *head->metadata;
  if (stop) {
    const std::int64_t whole = frame_count_ > 0 ? frame_count_ : count();
    damage_.emplace(
        ErrorCode::damaged_data,
        fmt::format("{} is cut off or damaged after {} {}{}: {}", name(), whole,
                    frame_count_ > 0 ? "frame" : "record", whole == 1 ? "" : "s", stop->what()));
  } else if (head ? !head->metadata : index.has_value()) {
    damage_.emplace(ErrorCode::damaged_data, fmt::format("{}: its metadata is damaged", name()));
  }
}

std::optional<Error> RecordFile::walk_from(std::int64_t offset) try {
  for (index_.offset = offset; index_.offset != file_.size();) {
    const Header header = header_at(index_.offset);
    if (header.packed_bytes > file_.size() - index_.offset) return error_for(Fault::cut_short);
    if (count() == limits::pack_records) {
      fail(ErrorCode::limit_exceeded, "{} has over {} records", name(), limits::pack_records);
    }
    index_.entries.emplace_back(index_.offset, kind_of(header));
    index_.offset += header.packed_bytes;
  }
  return std::nullopt;
} catch (const Error& error) {
  if (!blames_data(error)) throw;
  return error;
}

std::int64_t RecordFile::offset(std::int64_t position) const {
  return position < count() ? index_.entries[position].offset() : index_.offset;
}

Header RecordFile::header(std::int64_t position) {
  const Header header = header_at(offset(position));
  if (header.packed_bytes != offset(position + 1) - offset(position) ||
      kind_of(header) != kind(position)) {
    fail(ErrorCode::damaged_data, "the record is not the one that the index lists");
  }
  return header;
}

Header RecordFile::header_at(std::int64_t offset) {
  std::array<std::byte, header_bytes> room{};
  const auto bytes =
      std::span(room).first(std::clamp<std::int64_t>(file_.size() - offset, 0, header_bytes));
  read_at(offset, bytes);
  if (bytes.size() < sizeof part_magic) throw error_for(Fault::cut_short);
  if (std::ranges::equal(bytes.first(sizeof part_magic),
                         std::as_bytes(std::span(&part_magic, 1)))) {
    fail(ErrorCode::damaged_data, "its index is not sound, or other data follows it");
  }
  return read_header(bytes);
}

const std::byte* RecordFile::load(std::int64_t first, std::int64_t end) {
  const std::int64_t bytes = offset(end) - offset(first);
  std::byte* const records = loaded_.take(bytes);
  read_at(offset(first), {records, records + bytes});
  return records;
}

void RecordFile::read_at(std::int64_t offset, std::span<std::byte> bytes) {
  const Deadline start = Clock::now();
  file_.read_at(offset, bytes);
  disk_ms_ += milliseconds(Clock::now() - start);
}

bool blames_data(const Error& error) {
  return error.code() == ErrorCode::damaged_data || error.code() == ErrorCode::unsupported ||
         error.code() == ErrorCode::invalid_argument;
}

}  // namespace framewell::codec
