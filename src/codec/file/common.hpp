#pragma once

#include <framewell/pack_file.hpp>

/// What the writer and the reader share.
namespace framewell::codec {

/// Whether one can be predicted from the other.
inline bool same_layout(const FrameView& a, const FrameView& b) {
  return a.format == b.format && a.width == b.width && a.height == b.height && a.bits == b.bits;
}

/// Host memory that serves again. It is not cleared, so what is never written costs nothing.
class Room {
 public:
  /// What it held is lost.
  std::byte* take(std::int64_t bytes);

 private:
  std::unique_ptr<std::byte[]> data_;
  std::int64_t size_ = -1;
};

/// A host frame in memory of its own.
Frame copy_of(const FrameView& view);

void add_times(PackTotals& totals, const PackResult& result);

}  // namespace framewell::codec
