#include "codec/file/reader.hpp"

#include "codec/file/common.hpp"
#include "core/fail.hpp"

namespace framewell {

RecordInfo PackReader::Impl::info(std::int64_t position) {
  check_position(position);
  try {
    return codec::info_of(file.header(position));
  } catch (const Error& error) {
    throw placed(position, error);
  }
}

SourceFrame PackReader::Impl::frame(std::int64_t position) {
  check_position(position);
  if (!is_frame(position)) {
    fail(ErrorCode::invalid_argument, "{}: record {} holds bytes, not a frame", file.name(),
         position);
  }
  catch_up_to(position);
  SourceFrame frame = unpack_next(position);
  if (!next_is_predicted(position)) last_ = {};
  return frame;
}

std::int64_t PackReader::Impl::next_frame(std::int64_t position, std::int64_t end) const {
  while (position < end && !is_frame(position)) ++position;
  return position;
}

bool PackReader::Impl::next_is_predicted(std::int64_t position) const {
  const std::int64_t next = next_frame(position + 1, file.count());
  return next < file.count() && is_predicted(next);
}

void PackReader::Impl::catch_up_to(std::int64_t position) {
  const std::int64_t resume = last_.position + 1;
  std::int64_t start = position;
  while (start > 0 && start != resume && file.kind(start) != codec::RecordKind::key_frame) --start;
  if (start != resume) last_ = {};
  for (; (start = next_frame(start, position)) < position; ++start) {
    try {
      unpack_next(start);
    } catch (const Error& error) {
      if (!codec::blames_data(error)) throw;
    }
  }
}

SourceFrame PackReader::Impl::unpack_next(std::int64_t position) try {
  if (!is_predicted(position)) last_ = {};
  if (last_.lost) throw follows_loss(*last_.lost);
  const RecordInfo info = codec::info_of(file.header(position));
  if (info.predicted && !codec::same_layout(*info.frame, last_.frame.view())) {
    throw lacks_previous();
  }
  const BytesView record{file.load(position, position + 1), info.packed_bytes};
  last_ = {position, packer_.unpack_frame(record, last_.frame)};
  count_in(info);
  return {.frame = last_.frame, .index = info.index, .time = info.time};
} catch (const Error& error) {
  if (codec::blames_data(error)) last_ = {position, {}, last_.lost.value_or(position)};
  throw placed(position, error);
}

void PackReader::Impl::check_position(std::int64_t position) const {
  if (position >= 0 && position < file.count()) return;
  fail(ErrorCode::invalid_argument, "{} has no record {}: it has {}{}", file.name(), position,
       file.count(), file.damage() ? ", and is cut off or damaged" : "");
}

Error PackReader::Impl::placed(std::int64_t position, const Error& error) const {
  if (!codec::blames_data(error)) return error;
  // The packer blames its caller for a wrong previous frame, but here the file chose it.
  return {error.code() == ErrorCode::unsupported ? error.code() : ErrorCode::damaged_data,
          fmt::format("{}, record {}: {}", file.name(), position, error.what())};
}

Error PackReader::Impl::follows_loss(std::int64_t lost) {
  return {ErrorCode::damaged_data,
          fmt::format("it is predicted from record {}, which is damaged", lost)};
}

Error PackReader::Impl::lacks_previous() {
  return {ErrorCode::damaged_data, "the frame that it is predicted from is not in the file"};
}

void PackReader::Impl::count_in(const RecordInfo& info) {
  ++totals_.records;
  totals_.packed_bytes += info.packed_bytes;
  totals_.unpacked_bytes += info.unpacked_bytes;
}

PackTotals PackReader::Impl::totals() const {
  PackTotals totals = totals_;
  totals.disk_ms = file.disk_ms();
  return totals;
}

PackReader::PackReader(const Packer& packer, const std::filesystem::path& path)
    : impl_(std::make_unique<Impl>(packer, path)) {}
PackReader::PackReader(PackReader&&) noexcept = default;
PackReader& PackReader::operator=(PackReader&&) noexcept = default;
PackReader::~PackReader() = default;

const PackMetadata& PackReader::metadata() const { return impl_->file.metadata(); }
std::int64_t PackReader::count() const { return impl_->file.count(); }
std::int64_t PackReader::frame_count() const { return impl_->file.frame_count(); }
const std::optional<Error>& PackReader::damage() const { return impl_->file.damage(); }
RecordInfo PackReader::info(std::int64_t position) { return impl_->info(position); }
SourceFrame PackReader::frame(std::int64_t position) { return impl_->frame(position); }
PackTotals PackReader::totals() const { return impl_->totals(); }

std::vector<std::byte> PackReader::bytes(std::int64_t position) {
  const RecordContents record = read(position, 0).front();
  if (record.error) throw Error(*record.error);
  return {record.bytes.begin(), record.bytes.end()};
}

std::vector<RecordContents> PackReader::read(std::int64_t first, std::int64_t room) {
  return impl_->read(first, room);
}

}  // namespace framewell
