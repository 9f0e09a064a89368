#include "device/packing.hpp"

#include <algorithm>
#include <cstring>

#include "core/shape.hpp"
#include "device/buffer.hpp"

namespace framewell {
namespace {

/// Evenly spaced elements.
struct Spaced {
  std::byte* data;
  std::int64_t stride = 1;
};

template <std::int64_t size>
void copy_spaced(Spaced to, Spaced from, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    std::memcpy(to.data + i * to.stride * size, from.data + i * from.stride * size, size);
  }
}

void copy_run(Spaced to, Spaced from, std::int64_t count, std::int64_t size) {
  if (to.stride == 1 && from.stride == 1) {
    std::memcpy(to.data, from.data, count * size);
  } else if (size == 1) {
    copy_spaced<1>(to, from, count);
  } else if (size == 2) {
    copy_spaced<2>(to, from, count);
  } else if (size == 4) {
    copy_spaced<4>(to, from, count);
  } else {
    copy_spaced<8>(to, from, count);
  }
}

void copy_part(const TensorView& view, std::int64_t offset, std::span<std::byte> part,
               bool into_view) {
  const std::int64_t size = size_of(view.type);

  // The last axes join into one run for as long as their elements are evenly spaced.
  std::size_t outer_axes = view.shape.size();
  std::int64_t run = 1;
  std::int64_t stride = 1;
  for (; outer_axes > 0; --outer_axes) {
    const std::size_t axis = outer_axes - 1;
    if (view.shape[axis] == 1) continue;
    if (run == 1) stride = view.strides[axis];
    if (view.strides[axis] != run * stride) break;
    run *= view.shape[axis];
  }

  for (std::int64_t element = offset / size; !part.empty();) {
    const std::int64_t count = std::min(run - element % run, std::ssize(part) / size);
    std::int64_t source = element % run * stride;
    std::int64_t outer = element / run;
    for (std::size_t axis = outer_axes; axis-- > 0; outer /= view.shape[axis]) {
      source += outer % view.shape[axis] * view.strides[axis];
    }
    const Spaced stored{static_cast<std::byte*>(const_cast<void*>(view.data)) + source * size,
                        stride};
    const Spaced dense{part.data()};
    copy_run(into_view ? stored : dense, into_view ? dense : stored, count, size);
    element += count;
    part = part.subspan(count * size);
  }
}

}  // namespace

FramePacking::FramePacking(const FrameView& view) : plane_count(layout_of(view.format).planes) {
  for (int index = 0; index < plane_count; ++index) {
    const PlaneSize size = plane_size(view, index);
    planes[index] = {size, bytes, round_up(size.row_bytes, Buffer::alignment)};
    bytes += planes[index].pitch * size.rows;
  }
}

FrameView FramePacking::place(FrameView view, const std::byte* data, int gpu) const {
  view.location = {.gpu = gpu};
  view.planes = {};
  for (int index = 0; index < plane_count; ++index) {
    view.planes[index] = {data + planes[index].offset, planes[index].pitch};
  }
  return view;
}

void FramePacking::pack(const FrameView& view, std::int64_t offset,
                        std::span<std::byte> part) const {
  const std::int64_t end = offset + std::ssize(part);
  for (int index = 0; index < plane_count; ++index) {
    const PackedPlane& plane = planes[index];
    const auto* pixels = static_cast<const std::byte*>(view.planes[index].data);
    const std::int64_t first_row = std::max<std::int64_t>(0, offset - plane.offset) / plane.pitch;
    for (std::int64_t row = first_row; row < plane.size.rows; ++row) {
      const std::int64_t row_start = plane.offset + row * plane.pitch;
      if (row_start >= end) return;
      const std::int64_t from = std::max(row_start, offset);
      const std::int64_t to = std::min(row_start + plane.size.row_bytes, end);
      if (from >= to) continue;
      std::memcpy(&part[from - offset],
                  pixels + row * view.planes[index].pitch + (from - row_start), to - from);
    }
  }
}

void pack(const TensorView& view, std::int64_t offset, std::span<std::byte> part) {
  copy_part(view, offset, part, false);
}

void unpack(const TensorView& view, std::int64_t offset, std::span<std::byte> part) {
  copy_part(view, offset, part, true);
}

}  // namespace framewell
