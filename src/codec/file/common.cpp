#include "codec/file/common.hpp"

#include "device/packing.hpp"

namespace framewell {

std::int64_t unpacked_bytes(const FrameView& frame) {
  check_frame_size(frame.width, frame.height);
  return dense_bytes(frame);
}

namespace codec {

std::byte* Room::take(std::int64_t bytes) {
  if (bytes > size_) {
    *this = {};
    data_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
    size_ = bytes;
  }
  return data_.get();
}

Frame copy_of(const FrameView& view) {
  const FramePacking packing(view);
  const auto pixels = std::make_shared<std::vector<std::byte>>(packing.bytes);
  packing.pack(view, 0, *pixels);
  return Frame(packing.place(view, pixels->data(), Location::host), pixels);
}

void add_times(PackTotals& totals, const PackResult& result) {
  totals.on_gpu |= result.on_gpu;
  totals.codec_ms += result.codec_ms;
  totals.transfer_ms += result.transfer_ms;
}

}  // namespace codec
}  // namespace framewell
