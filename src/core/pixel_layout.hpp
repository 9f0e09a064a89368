#pragma once

#include <cstdint>

#include <framewell/frame.hpp>

namespace framewell {

struct PixelLayout {
  std::string_view name;
  int planes = 1;
  int sample_bytes = 1;
  int samples = 1;  ///< For one pixel of the first plane.
  int chroma_shift_x = 0;
  int chroma_shift_y = 0;
  bool mosaic = false;

  bool yuv() const { return planes > 1; }
};

/// Throws for a value outside the enumeration.
const PixelLayout& layout_of(PixelFormat format);

struct PlaneSize {
  std::int64_t row_bytes = 0;
  int rows = 0;
};

/// Chroma sides round up, so an odd picture keeps its last row and column.
PlaneSize plane_size(const FrameView& view, int plane);

/// Of all its planes, with no padding.
std::int64_t dense_bytes(const FrameView& view);

/// Throws unless both sides are from 1 to limits::frame_side.
void check_frame_size(std::int64_t width, std::int64_t height);

}  // namespace framewell
