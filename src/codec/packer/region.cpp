#include "codec/packer/region.hpp"

#include <algorithm>

namespace framewell::codec {

Region::Region(const void* data, std::int64_t size, bool on_gpu)
    : parts{{static_cast<std::byte*>(const_cast<void*>(data)), size, {size, 1}}},
      bytes(size),
      gpu(on_gpu) {}

Region::Region(const FrameView& view) : bytes(dense_bytes(view)), gpu(view.location.on_gpu()) {
  const auto* const start = static_cast<const std::byte*>(view.planes[0].data);
  std::int64_t joined = 0;
  for (int index = 0; index < layout_of(view.format).planes; ++index) {
    const Plane& plane = view.planes[index];
    const Rows& rows =
        parts.emplace_back(Rows{static_cast<std::byte*>(const_cast<void*>(plane.data)), plane.pitch,
                                plane_size(view, index)});
    if (rows.data == start + joined && rows.pitch == rows.size.row_bytes) joined += rows.bytes();
  }
  if (joined == bytes) *this = Region(start, bytes, gpu);
}

bool Region::overlaps(const void* data, std::int64_t size) const {
  return size > 0 && std::ranges::any_of(parts, [&](const Rows& rows) {
           const std::int64_t last_row = (rows.size.rows - 1) * rows.pitch;
           const std::int64_t from =
               reinterpret_cast<std::intptr_t>(data) - reinterpret_cast<std::intptr_t>(rows.data);
           return rows.bytes() > 0 && from + size > std::min<std::int64_t>(last_row, 0) &&
                  from < std::max<std::int64_t>(last_row, 0) + rows.size.row_bytes;
         });
}

}  // namespace framewell::codec
