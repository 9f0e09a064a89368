#pragma once

#include "warp/spatial/position.hpp"

namespace framewell::warp {

/// The voxels round a point. Bit 0 of a corner's number is set for the higher x, and so on.
template <int Rank>
struct Corners {
  const std::byte* first;
  std::int64_t step[3];
  float fraction[3];
  unsigned outside;  ///< A bit for each corner that holds the fill.
};

/// Whether every corner of the point is a voxel of the array.
template <int Rank>
FRAMEWELL_SPATIAL bool is_within(const Array& array, const Fixed (&point)[3]) {
  bool within = true;
  for (int axis = 3 - Rank; axis < 3; ++axis) {
    within &= static_cast<unsigned>(whole_part(point[axis])) < array.side[axis] - 1U;
  }
  return within;
}

/// False if the value is simply the fill.
template <int Rank>
FRAMEWELL_SPATIAL bool find_corners(const Array& array, BorderMode border, const Fixed (&point)[3],
                                    Corners<Rank>& corners) {
  corners.first = array.data;
  corners.outside = 0;
  if (is_within<Rank>(array, point)) [[likely]] {
    for (int axis = 3 - Rank; axis < 3; ++axis) {
      corners.first += static_cast<std::uint32_t>(whole_part(point[axis])) * array.stride[axis];
      corners.step[axis] = array.stride[axis];
      corners.fraction[axis] = fraction_of(point[axis]);
    }
    return true;
  }
  for (int axis = 3 - Rank; axis < 3; ++axis) {
    const int last = array.side[axis] - 1;
    Fixed position = point[axis];
    if (!fold(position, last + 1, border, 1)) return false;
    const int low = whole_part(position);
    int high = low + static_cast<int>(static_cast<std::uint32_t>(position) != 0);
    if (border == BorderMode::grid_wrap && high > last) high = 0;
    if (border == BorderMode::grid_constant) {
      const unsigned higher = axis == 2 ? 0xAA : axis == 1 ? 0xCC : 0xF0;
      if (low < 0 || low > last) corners.outside |= ~higher;
      if (high < 0 || high > last) corners.outside |= higher;
    }
    const int stored = std::clamp(low, 0, last);
    corners.first += static_cast<std::uint32_t>(stored) * array.stride[axis];
    corners.step[axis] = (std::clamp(high, 0, last) - stored) * array.stride[axis];
    corners.fraction[axis] = fraction_of(position);
  }
  return true;
}

template <int Rank, typename Number>
FRAMEWELL_SPATIAL void read_corners(const Corners<Rank>& corners, DataType type, Number fill,
                                    Number (&values)[1 << Rank]) {
  const std::byte* at[1 << Rank] = {corners.first};
  for (int bit = 0; bit < Rank; ++bit) {
    for (int i = 0; i < 1 << bit; ++i) at[(1 << bit) + i] = at[i] + corners.step[2 - bit];
  }
  read(type, at, values);
  if (corners.outside != 0) [[unlikely]] {
    for (int i = 0; i < 1 << Rank; ++i) {
      if ((corners.outside >> i & 1) != 0) values[i] = fill;
    }
  }
}

template <int Rank>
FRAMEWELL_SPATIAL float blend_values(float (&values)[1 << Rank], const float (&fraction)[3]) {
  for (int bit = Rank - 1; bit >= 0; --bit) {
    for (int i = 0; i < 1 << bit; ++i) {
      values[i] += fraction[2 - bit] * (values[(1 << bit) + i] - values[i]);
    }
  }
  return values[0];
}

template <int Rank>
FRAMEWELL_SPATIAL float blend_corners(const Corners<Rank>& corners, DataType type, float fill) {
  float values[1 << Rank];
  read_corners(corners, type, fill, values);
  return blend_values<Rank>(values, corners.fraction);
}

template <int Rank, typename Label>
FRAMEWELL_SPATIAL Label vote_among(const Corners<Rank>& corners, DataType type, Label fill) {
  constexpr int count = 1 << Rank;
  Label labels[count];
  read_corners(corners, type, fill, labels);
  bool unanimous = true;
  for (int i = 1; i < count; ++i) unanimous &= labels[i] == labels[0];
  if (unanimous) return labels[0];

  float weights[count] = {1};
  for (int bit = 0; bit < Rank; ++bit) {
    for (int i = 0; i < 1 << bit; ++i) {
      weights[(1 << bit) + i] = weights[i] * corners.fraction[2 - bit];
      weights[i] *= 1 - corners.fraction[2 - bit];
    }
  }
  Label winner = labels[0];
  float most = 0;
  for (int i = 0; i < count; ++i) {
    float votes = weights[i];
    for (int j = i + 1; j < count; ++j) votes += labels[j] == labels[i] ? weights[j] : 0;
    if (votes > most || (votes == most && labels[i] < winner)) {
      most = votes;
      winner = labels[i];
    }
  }
  return winner;
}

}  // namespace framewell::warp
