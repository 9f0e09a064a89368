#include <framewell/frame.hpp>

#include <cstdlib>

#include <framewell/limits.hpp>

#include "core/event.hpp"
#include "core/fail.hpp"
#include "core/pixel_layout.hpp"
#include "core/shape.hpp"

namespace framewell {
namespace {

/// The chroma pitch that goes with a padded luma pitch, as decoders and cameras lay frames out.
std::int64_t matching_pitch(const FrameView& view, int plane) {
  const PixelLayout& layout = layout_of(view.format);
  const std::int64_t packed = plane_size(view, plane).row_bytes;
  const std::int64_t luma = view.planes[0].pitch;
  if (luma <= plane_size(view, 0).row_bytes) return packed;
  return std::max(packed, layout.planes == 2 ? luma : luma >> layout.chroma_shift_x);
}

void complete_plane(FrameView& view, int index) {
  Plane& plane = view.planes[index];
  const PlaneSize size = plane_size(view, index);
  if (plane.data == nullptr) {
    if (index == 0) fail(ErrorCode::invalid_argument, "a frame has no pixels: its pointer is null");
    const Plane& before = view.planes[index - 1];
    if (before.pitch < 0) {
      fail(ErrorCode::invalid_argument, "a frame with a negative pitch must give every plane");
    }
    plane.data = static_cast<const std::byte*>(before.data) +
                 before.pitch * plane_size(view, index - 1).rows;
    if (plane.pitch == 0) plane.pitch = matching_pitch(view, index);
  }
  if (plane.pitch == 0) plane.pitch = size.row_bytes;
  if (plane.pitch >= limits::tensor_bytes || plane.pitch <= -limits::tensor_bytes) {
    fail(ErrorCode::limit_exceeded, "a frame's pitch of {} bytes is past 2 GiB", plane.pitch);
  }
  if (std::abs(plane.pitch) < size.row_bytes) {
    fail(ErrorCode::invalid_argument,
         "plane {} of a {}x{} {} frame has rows of {} bytes, but a pitch of {}", index, view.width,
         view.height, to_string(view.format), size.row_bytes, plane.pitch);
  }
  const int sample = layout_of(view.format).sample_bytes;
  if (plane.pitch % sample != 0 || reinterpret_cast<std::uintptr_t>(plane.data) % sample != 0) {
    fail(ErrorCode::invalid_argument, "a {} frame's pointers and pitches must be multiples of {}",
         to_string(view.format), sample);
  }
}

}  // namespace

Frame::Frame(const FrameView& view, std::shared_ptr<const void> owner)
    : view_(view), owner_(std::move(owner)) {
  check_frame_size(view_.width, view_.height);
  if (view_.rotation < 0 || view_.rotation > 270 || view_.rotation % 90 != 0) {
    fail(ErrorCode::invalid_argument, "a frame's rotation is {}; use 0, 90, 180 or 270",
         view_.rotation);
  }
  if (view_.bits != 0 &&
      (view_.bits < 8 || view_.bits > 16 || layout_of(view_.format).sample_bytes != 2)) {
    fail(ErrorCode::invalid_argument,
         "a {} frame cannot have {} bits; formats of 16-bit words take 8 to 16, and others 0",
         to_string(view_.format), view_.bits);
  }
  for (int plane = 0; plane < layout_of(view_.format).planes; ++plane) complete_plane(view_, plane);
}

void Frame::wait() const {
  if (ready_) ready_->wait();
}

}  // namespace framewell
