#pragma once

#include <vector>

#include <framewell/frame.hpp>

#include "core/pixel_layout.hpp"

namespace framewell::codec {

/// A frame or a run of bytes, as rows of memory. Its dense form is those rows one after another.
struct Region {
  struct Rows {
    std::byte* data = nullptr;
    std::int64_t pitch = 0;
    PlaneSize size;

    std::int64_t bytes() const { return size.row_bytes * size.rows; }
  };

  Region() = default;
  Region(const void* data, std::int64_t size, bool on_gpu);
  explicit Region(const FrameView& view);

  bool dense() const { return parts.size() == 1 && parts[0].size.rows == 1; }
  /// Whether any rows may share memory with a run of bytes.
  bool overlaps(const void* data, std::int64_t size) const;

  std::vector<Rows> parts;
  std::int64_t bytes = 0;
  bool gpu = false;
};

}  // namespace framewell::codec
