#pragma once

#include <cmath>

#include <framewell/transform.hpp>

#include "warp/spatial/array.hpp"

namespace framewell::warp {

/// A coordinate with 32 bits after the point. A float would be out by 1e-4 of a voxel from index
/// 2048 on, and most GPUs are slow at doubles.
using Fixed = std::int64_t;

inline constexpr Fixed one_voxel = Fixed{1} << 32;
/// The largest coordinate that a Fixed is given. It holds two periods of the longest side.
inline constexpr double farthest = 0x1p30;

FRAMEWELL_SPATIAL Fixed to_fixed(double coordinate) {
  return static_cast<Fixed>(coordinate * 0x1p32);
}
FRAMEWELL_SPATIAL int whole_part(Fixed position) { return static_cast<int>(position >> 32); }
FRAMEWELL_SPATIAL float fraction_of(Fixed position) {
  return static_cast<float>(static_cast<std::uint32_t>(position)) * 0x1p-32F;
}

/// After how many voxels an extended axis repeats, or zero if it never does.
FRAMEWELL_SPATIAL int period_of(int side, BorderMode border) {
  if (border == BorderMode::reflect) return 2 * side;
  if (border == BorderMode::grid_wrap) return side;
  if (border == BorderMode::mirror) return std::max(2 * side - 2, 1);
  return border == BorderMode::wrap ? std::max(side - 1, 1) : 0;
}

FRAMEWELL_SPATIAL int modulo(int index, int period) {
  // Division is slow, and few points lie more than a period away.
  if (index < -period || index >= 2 * period) [[unlikely]] {
    index %= period;
  }
  return index < 0 ? index + period : index >= period ? index - period : index;
}

/// For any double. False if it names no place, as NaN does not.
FRAMEWELL_SPATIAL bool to_fixed(double coordinate, int side, BorderMode border, Fixed& position) {
  if (!(std::abs(coordinate) < farthest)) [[unlikely]] {
    if (const double period = period_of(side, border); period > 0) {
      const double periods = std::trunc(coordinate / period) - std::copysign(1.0, coordinate);
      coordinate -= periods * period;
    }
    if (std::isnan(coordinate)) return false;
    coordinate = std::clamp(coordinate, -farthest, +farthest);
  }
  position = to_fixed(coordinate);
  return true;
}

/// Moves a position to one with the same value, less than a voxel outside the axis, or at most
/// `reach` voxels in the modes that do not repeat. False if the value is simply the fill.
FRAMEWELL_SPATIAL bool fold(Fixed& position, int side, BorderMode border, int reach) {
  const Fixed last = (side - 1) * one_voxel;
  if (position >= 0 && position <= last) return true;
  if (border == BorderMode::constant || border == BorderMode::wrap) {
    // These two jump at the edge, and rounding must not push a last row over it.
    const Fixed slack = one_voxel >> (border == BorderMode::wrap ? 22 : 15);
    if (position >= -slack && position <= last + slack) {
      position = position < 0 ? 0 : last;
      return true;
    }
    if (border == BorderMode::constant) return false;
  }
  if (border == BorderMode::nearest || border == BorderMode::grid_constant) {
    position = std::clamp(position, -reach * one_voxel, last + reach * one_voxel);
    return true;
  }
  const int index = modulo(whole_part(position), period_of(side, border));
  const Fixed place = index * one_voxel + static_cast<std::uint32_t>(position);
  if (side == 1) {
    position = 0;
  } else if (border == BorderMode::mirror) {
    position = place > last ? 2 * last - place : place;
  } else if (border == BorderMode::reflect) {
    position = index >= side ? 2 * last + one_voxel - place : place;
  } else {
    position = border == BorderMode::wrap && position < 0 && place == 0 ? last : place;
  }
  return true;
}

}  // namespace framewell::warp
