#pragma once

#include "warp/source.hpp"

namespace framewell::warp {

/// Past an edge lies the mirror image of the pixel inside it, which has the same colour.
FRAMEWELL_HOST_DEVICE std::array<int, 3> with_neighbours(const SourceAxis& axis, int stored) {
  const int last = axis.size - 1;
  const int step = last > 0 ? 1 : 0;
  return {stored > 0 ? stored - 1 : step, stored, stored < last ? stored + 1 : last - step};
}

/// Bilinear demosaicing at a stored column and row, in the samples' own units. `read` gives the
/// sample at a column and a row. A mosaic one pixel across has green for the colour that it lacks.
template <typename Read>
FRAMEWELL_HOST_DEVICE Color demosaic(const Source& source, int column, int row, const Read& read) {
  const auto [left, centre, right] = with_neighbours(source.x, column);
  const auto [upper, middle, lower] = with_neighbours(source.y, row);
  const float own = above(read(centre, middle), 0);
  const float across = 0.5F * above(read(left, middle) + read(right, middle), 0);
  const float down = 0.5F * above(read(centre, upper) + read(centre, lower), 0);
  const float corners =
      0.25F *
      above(read(left, upper) + read(right, upper) + read(left, lower) + read(right, lower), 0);

  const bool red_column = (column % 2 != 0) == source.x.red_is_odd;
  const bool red_row = (row % 2 != 0) == source.y.red_is_odd;
  if (red_column != red_row) return {red_row ? across : down, own, red_row ? down : across};
  const float green = source.x.size == 1   ? down
                      : source.y.size == 1 ? across
                                           : 0.5F * (across + down);
  return {red_row ? own : corners, green, red_row ? corners : own};
}

}  // namespace framewell::warp
