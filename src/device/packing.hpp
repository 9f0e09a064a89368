#pragma once

#include <array>
#include <span>

#include <framewell/frame.hpp>
#include <framewell/tensor.hpp>

#include "core/pixel_layout.hpp"

namespace framewell {

/// How a frame lies in a buffer of ours: plane after plane, top row first, every row aligned.
struct FramePacking {
  struct PackedPlane {
    PlaneSize size;
    std::int64_t offset = 0;
    std::int64_t pitch = 0;
  };

  explicit FramePacking(const FrameView& view);

  /// The same picture, in a buffer that starts at `data`.
  FrameView place(FrameView view, const std::byte* data, int gpu) const;

  /// Writes the part of the buffer that starts at `offset` from a host frame, but for the padding.
  void pack(const FrameView& view, std::int64_t offset, std::span<std::byte> part) const;

  std::array<PackedPlane, 3> planes{};
  int plane_count = 0;
  std::int64_t bytes = 0;
};

/// Writes the part of a host tensor's dense form that starts at byte `offset`, in whole elements.
/// The view's strides are filled in.
void pack(const TensorView& view, std::int64_t offset, std::span<std::byte> part);
inline void pack(const Tensor& tensor, std::int64_t offset, std::span<std::byte> part) {
  pack(tensor.view(), offset, part);
}
/// The reverse: it writes the view's memory.
void unpack(const TensorView& view, std::int64_t offset, std::span<std::byte> part);

}  // namespace framewell
