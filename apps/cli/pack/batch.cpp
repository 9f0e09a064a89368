#include "cli/pack/batch.hpp"

#include <framewell/limits.hpp>
#include <framewell/pack_file.hpp>

#include "cli/pack/pixels.hpp"

namespace framewell::cli {

std::span<std::byte> Batch::claim(std::int64_t bytes) {
  if (blocks_.size() == items_.size()) blocks_.emplace_back();
  Block& block = blocks_[items_.size()];
  if (block.size < bytes || block.size > 2 * bytes) {
    block = {std::make_unique_for_overwrite<std::byte[]>(bytes), bytes};
  }
  return {block.data.get(), static_cast<std::size_t>(bytes)};
}

void Batch::add_frame(const FrameView& picture, std::int64_t index, double time) {
  const Frame frame = dense_frame(picture, blocks_[items_.size()].data.get());
  items_.push_back({.frame = frame, .time = time, .index = index});
  bytes_ += unpacked_bytes(picture);
}

void Batch::add_bytes(std::int64_t count) {
  items_.push_back({.bytes = {blocks_[items_.size()].data.get(), count}});
  bytes_ += count;
}

void Batch::clear() {
  items_.clear();
  bytes_ = 0;
}

bool Batch::has_room(std::int64_t room) const {
  // A Y4M frame comes with its lines.
  return bytes_ < room && items_.size() + 3 <= limits::batch;
}

std::span<const std::byte> contents_of(const PackItem& item) {
  const FrameView& view = item.frame.view();
  const BytesView bytes =
      item.frame.empty() ? item.bytes : BytesView{view.planes[0].data, unpacked_bytes(view)};
  return {static_cast<const std::byte*>(bytes.data), static_cast<std::size_t>(bytes.size)};
}

}  // namespace framewell::cli
