#pragma once

#include <optional>

#include <framewell/warp.hpp>

#include "core/shape.hpp"
#include "warp/spatial/lattice.hpp"
#include "warp/spatial/mapping.hpp"
#include "warp/spatial/spline.hpp"

namespace framewell::warp {

/// For a cubic, the source is float32 coefficients with dense rows and a margin round them.
struct Sampler {
  int rank = 3;
  Interpolation interpolation = Interpolation::linear;
  BorderMode border = BorderMode::constant;
  float fill = 0;
  int whole_fill = 0;
  Array source;
  Array target;
};

/// A kernel is given only the way that it takes, since a launch's time grows with its arguments.
struct Sampling : Sampler {
  std::optional<Lattice> lattice;  ///< Stands for the mapping, where it can.
  Mapping mapping;
};

FRAMEWELL_SPATIAL void write_fill(const Sampler& job, std::byte* to) {
  const Array& target = job.target;
  for (int left = target.channels; left > 0; --left, to += target.channel_stride) {
    is_float(target.type) ? write(target.type, to, job.fill)
                          : write(target.type, to, job.whole_fill);
  }
}

template <typename Number>
FRAMEWELL_SPATIAL void copy_element(const Sampler& job, const std::byte* from, std::byte* to) {
  Number value[1];
  read(job.source.type, {from}, value);
  write(job.target.type, to, value[0]);
}

/// These three return false if the value is simply the fill.
template <int Rank>
FRAMEWELL_SPATIAL bool sample_nearest(const Sampler& job, const Fixed (&point)[3], std::byte* to) {
  const Array& source = job.source;
  const std::byte* from = source.data;
  for (int axis = 3 - Rank; axis < 3; ++axis) {
    const int side = source.side[axis];
    Fixed position = point[axis];
    if (!fold(position, side, job.border, 1)) return false;
    int index = whole_part(position + one_voxel / 2);
    if (index < 0 || index >= side) [[unlikely]] {
      if (job.border == BorderMode::grid_constant) return false;
      index = index < 0 || job.border == BorderMode::grid_wrap ? 0 : side - 1;
    }
    from += static_cast<std::uint32_t>(index) * source.stride[axis];
  }
  for (int left = source.channels;; from += source.channel_stride) {
    is_float(source.type) ? copy_element<float>(job, from, to) : copy_element<int>(job, from, to);
    if (--left == 0) return true;
    to += job.target.channel_stride;
  }
}

template <Interpolation Kind, int Rank>
FRAMEWELL_SPATIAL bool sample_corners(const Sampler& job, const Fixed (&point)[3], std::byte* to) {
  const Array& source = job.source;
  Corners<Rank> corners;
  if (!find_corners(source, job.border, point, corners)) return false;
  for (int left = source.channels;; corners.first += source.channel_stride) {
    if constexpr (Kind == Interpolation::linear) {
      write(job.target.type, to, blend_corners(corners, source.type, job.fill));
    } else if (is_float(source.type)) {
      write(job.target.type, to, vote_among(corners, source.type, job.fill));
    } else {
      write(job.target.type, to, vote_among(corners, source.type, job.whole_fill));
    }
    if (--left == 0) return true;
    to += job.target.channel_stride;
  }
}

template <int Rank>
FRAMEWELL_SPATIAL bool sample_spline(const Sampler& job, const Fixed (&point)[3], std::byte* to) {
  const Array& source = job.source;
  const std::byte* from = source.data;
  float weights[3][4];
  for (int axis = 3 - Rank; axis < 3; ++axis) {
    Fixed position = point[axis];
    if (!fold(position, source.side[axis], job.border, spline_reach)) return false;
    from += (whole_part(position) - 1) * source.stride[axis];
    spline_weights(fraction_of(position), weights[axis]);
  }
  for (int left = source.channels;; from += source.channel_stride) {
    write(job.target.type, to,
          weigh_spline<Rank>(from, source.stride, {weights[0], weights[1], weights[2]}));
    if (--left == 0) return true;
    to += job.target.channel_stride;
  }
}

template <Interpolation Kind, int Rank>
FRAMEWELL_SPATIAL bool sample_point(const Sampler& job, const Fixed (&point)[3], std::byte* to) {
  if constexpr (Kind == Interpolation::nearest) {
    return sample_nearest<Rank>(job, point, to);
  } else if constexpr (Kind == Interpolation::cubic) {
    return sample_spline<Rank>(job, point, to);
  } else {
    return sample_corners<Kind, Rank>(job, point, to);
  }
}

/// Where a voxel of the target lies in the source. False if that is no place.
template <int Rank>
FRAMEWELL_SPATIAL bool locate(const Sampler& job, const Mapping& mapping, int z, int y, int x,
                              Fixed (&point)[3]) {
  double coordinates[3];
  locate<Rank>(mapping, z, y, x, coordinates);
  for (int axis = 3 - Rank; axis < 3; ++axis) {
    if (!to_fixed(coordinates[axis], job.source.side[axis], job.border, point[axis])) return false;
  }
  return true;
}

/// Calls `run.template operator()<Kind, Rank>()` for the job's own.
template <typename Run>
void with_kind_and_rank(const Sampler& job, const Run& run) {
  const auto with_rank = [&]<Interpolation Kind>() {
    job.rank == 3 ? run.template operator()<Kind, 3>() : run.template operator()<Kind, 2>();
  };
  switch (job.interpolation) {
    case Interpolation::nearest:
      return with_rank.template operator()<Interpolation::nearest>();
    case Interpolation::linear:
      return with_rank.template operator()<Interpolation::linear>();
    case Interpolation::cubic:
      return with_rank.template operator()<Interpolation::cubic>();
    case Interpolation::vote:
      return with_rank.template operator()<Interpolation::vote>();
  }
}

}  // namespace framewell::warp
