#include <framewell/limits.hpp>

#include "codec/file/common.hpp"
#include "codec/file/reader.hpp"
#include "core/shape.hpp"

namespace framewell {
namespace {

Frame frame_in(const RecordContents& record) {
  if (record.error) return {};
  FrameView view = *record.info.frame;
  view.planes[0].data = record.bytes.data();
  return Frame(view);
}

std::int64_t room_for(const RecordContents& record) {
  return round_up(record.info.unpacked_bytes, codec::record_alignment);
}

}  // namespace

std::vector<RecordContents> PackReader::Impl::read(std::int64_t first, std::int64_t room) {
  check_position(first);
  std::vector<RecordContents> batch = plan(first, room);
  const std::int64_t end = first + std::ssize(batch);
  if (const std::int64_t position = next_frame(first, end); position < end) catch_up_to(position);
  unpack(first, batch);
  settle(first, batch);
  return batch;
}

std::vector<RecordContents> PackReader::Impl::plan(std::int64_t first, std::int64_t room) {
  std::vector<RecordContents> batch;
  std::int64_t used = 0;
  for (std::int64_t position = first; position < file.count(); ++position) {
    // This comes before the header, so that reading one by one reads each header once.
    const bool too_long = file.offset(position + 1) - file.offset(first) > room;
    if (!batch.empty() && (too_long || batch.size() == limits::batch)) break;
    RecordContents record;
    try {
      record.info = codec::info_of(file.header(position));
    } catch (const Error& error) {
      if (!codec::blames_data(error)) throw;
      record.error = error;
    }
    if (!batch.empty() && used + room_for(record) > room) break;
    used += room_for(record);
    batch.push_back(std::move(record));
  }
  const std::byte* next = contents_.take(used);
  for (RecordContents& record : batch) {
    record.bytes = {next, static_cast<std::size_t>(record.info.unpacked_bytes)};
    next += room_for(record);
  }
  return batch;
}

void PackReader::Impl::unpack(std::int64_t first, std::span<RecordContents> batch) {
  // The index may give a lone damaged record any length.
  if (batch.size() == 1 && batch[0].error) return;
  const std::byte* records = file.load(first, first + std::ssize(batch));
  std::vector<UnpackItem> items;
  Frame previous = last_.frame;
  for (std::int64_t position = first; position < first + std::ssize(batch); ++position) {
    RecordContents& record = batch[position - first];
    const RecordInfo& info = record.info;
    if (info.predicted && !codec::same_layout(*info.frame, previous.view())) {
      record.error = lacks_previous();
    }
    if (!record.error) {
      items.push_back(
          {.record = {records + (file.offset(position) - file.offset(first)), info.packed_bytes},
           .previous = info.predicted ? previous : Frame(),
           .bytes = {const_cast<std::byte*>(record.bytes.data()), info.unpacked_bytes}});
    }
    if (is_frame(position)) previous = frame_in(record);
  }
  const PackResult result = packer_.unpack(items).wait();
  codec::add_times(totals_, result);
  auto outcome = result.items.begin();
  for (RecordContents& record : batch) {
    if (!record.error) record.error = (outcome++)->error;
  }
}

void PackReader::Impl::settle(std::int64_t first, std::span<RecordContents> batch) {
  std::optional<Link> moved;
  for (std::int64_t position = first; position < first + std::ssize(batch); ++position) {
    RecordContents& record = batch[position - first];
    if (is_frame(position)) {
      auto lost = is_predicted(position) ? moved.value_or(last_).lost : std::nullopt;
      if (lost) record.error = follows_loss(*lost);
      if (record.error && !lost) lost = position;
      moved = {position, frame_in(record), lost};
    }
    if (record.error) {
      record = {.info = record.info, .error = placed(position, *record.error)};
    } else {
      count_in(record.info);
    }
  }
  if (!moved) return;
  // The next batch is written over this one.
  if (!moved->lost) {
    moved->frame =
        next_is_predicted(moved->position) ? codec::copy_of(moved->frame.view()) : Frame();
  }
  last_ = *moved;
}

}  // namespace framewell
