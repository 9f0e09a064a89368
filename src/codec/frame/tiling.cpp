#include "codec/frame/tiling.hpp"

#include "core/pixel_layout.hpp"
#include "core/shape.hpp"

namespace framewell::codec {

Tiling tiling_of(const FrameView& view) {
  if (view.width == 0) return {};
  const PixelLayout& layout = layout_of(view.format);
  Tiling tiling{.wide = layout.sample_bytes == 2};
  // A float's four bytes are coded as four components.
  const bool floats = layout.sample_bytes == 4;
  for (int plane = 0; plane < layout.planes; ++plane) {
    const PlaneSize size = plane_size(view, plane);
    const bool paired = layout.mosaic || (layout.planes == 2 && plane == 1);
    const int components = paired ? 2 : layout.samples;
    tiling.sheets[plane] = {
        .data = static_cast<std::byte*>(const_cast<void*>(view.planes[plane].data)),
        .pitch = view.planes[plane].pitch,
        .row_samples = static_cast<int>(size.row_bytes / (tiling.wide ? 2 : 1)),
        .rows = size.rows,
        .components = floats ? 4 : components,
        .less_green = !floats && components >= 3};
  }
  if (layout.mosaic) {
    Sheet& even = tiling.sheets[0];
    Sheet& odd = tiling.sheets[1] = even;
    odd.data += even.pitch;
    odd.pitch = even.pitch *= 2;
    odd.rows /= 2;
    even.rows -= odd.rows;
  }

  int tiles = 0;
  for (std::size_t index = 0; index < tiling.sheets.size(); ++index) {
    const Sheet& sheet = tiling.sheets[index];
    const int span = columns_of_each(sheet.components) * sheet.components;
    const int rows = tiling.wide ? tile_rows<std::uint16_t> : tile_rows<std::uint8_t>;
    tiles += static_cast<int>(divide_up(sheet.row_samples, span) * divide_up(sheet.rows, rows));
    tiling.ends[index] = tiles;
  }
  return tiling;
}

FrameView dense_view(FrameView view, const std::byte* data) {
  view.planes = {};
  for (int plane = 0; plane < layout_of(view.format).planes; ++plane) {
    const PlaneSize size = plane_size(view, plane);
    view.planes[plane] = {data, size.row_bytes};
    data += size.row_bytes * size.rows;
  }
  return view;
}

}  // namespace framewell::codec
