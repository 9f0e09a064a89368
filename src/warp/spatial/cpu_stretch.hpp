#pragma once

#include "warp/spatial/sampling.hpp"

/// The CPU's way through points that are all within the source: one short loop for each stage, so
/// that the arithmetic is vectorised and many loads are in flight.
namespace framewell::warp {

inline constexpr int longest_stretch = 128;

template <typename Number>
void write_stretch(const Array& target, std::byte* to, const Number* values, int count) {
  const DataType type = target.type;
  const std::int64_t stride = target.stride[2];
  if (type == DataType::float32 && stride == sizeof(float)) {
    std::copy_n(values, count, reinterpret_cast<float*>(to));
    return;
  }
  for (int i = 0; i < count; ++i) write(type, to + i * stride, values[i]);
}

struct Stretch {
  std::int64_t offsets[longest_stretch];  ///< Of each point's lowest corner, or nearest voxel.
  std::uint32_t fractions[3][longest_stretch];
};

template <Interpolation Kind, int Rank>
FRAMEWELL_SPATIAL void set_point(Stretch& stretch, int i, const std::int64_t (&stride)[3],
                                 const Fixed (&point)[3]) {
  constexpr bool nearest = Kind == Interpolation::nearest;
  std::int64_t offset = 0;
  for (int axis = 3 - Rank; axis < 3; ++axis) {
    offset += whole_part(point[axis] + (nearest ? one_voxel / 2 : 0)) * stride[axis];
    if (!nearest) stretch.fractions[axis][i] = static_cast<std::uint32_t>(point[axis]);
  }
  stretch.offsets[i] = offset;
}

template <typename Number>
void copy_stretch(const Sampling& job, const Stretch& stretch, int count, const std::byte* from,
                  std::byte* to) {
  Number values[longest_stretch];
  with_stored_type<Number>(job.source.type, [&](auto stored) {
    for (int i = 0; i < count; ++i) {
      values[i] = read_as<Number, decltype(stored)>(from + stretch.offsets[i]);
    }
  });
  write_stretch(job.target, to, values, count);
}

template <int Rank>
void blend_stretch(const Array& source, const Stretch& stretch, int count, const std::byte* from,
                   float* __restrict results) {
  const std::int64_t step[3] = {source.stride[2], source.stride[1], source.stride[0]};
  float corners[1 << Rank][longest_stretch];
  with_stored_type<float>(source.type, [&](auto stored) {
    for (int i = 0; i < count; ++i) {
      for (int corner = 0; corner < 1 << Rank; ++corner) {
        const std::int64_t offset =
            (corner & 1) * step[0] + (corner >> 1 & 1) * step[1] + (corner >> 2) * step[2];
        corners[corner][i] = read_as<float, decltype(stored)>(from + stretch.offsets[i] + offset);
      }
    }
  });
  for (int i = 0; i < count; ++i) {
    float values[1 << Rank];
    for (int corner = 0; corner < 1 << Rank; ++corner) values[corner] = corners[corner][i];
    float fraction[3] = {};
    for (int axis = 3 - Rank; axis < 3; ++axis)
      fraction[axis] = fraction_of(stretch.fractions[axis][i]);
    results[i] = blend_values<Rank>(values, fraction);
  }
}

template <int Rank>
void spline_stretch(const Array& source, const Stretch& stretch, int count, const std::byte* from,
                    float* __restrict results) {
  float weights[3][longest_stretch][4];
  for (int axis = 3 - Rank; axis < 3; ++axis) {
    from -= source.stride[axis];
    for (int i = 0; i < count; ++i)
      spline_weights(fraction_of(stretch.fractions[axis][i]), weights[axis][i]);
  }
  for (int i = 0; i < count; ++i) {
    results[i] = weigh_spline<Rank>(from + stretch.offsets[i], source.stride,
                                    {weights[0][i], weights[1][i], weights[2][i]});
  }
}

template <Interpolation Kind, int Rank>
void sample_stretch(const Sampling& job, const Stretch& stretch, int count, std::byte* to) {
  const Array& source = job.source;
  for (int channel = 0; channel < source.channels; ++channel, to += job.target.channel_stride) {
    const std::byte* from = source.data + channel * source.channel_stride;
    if constexpr (Kind == Interpolation::nearest) {
      (is_float(source.type) ? copy_stretch<float> : copy_stretch<int>)(job, stretch, count, from,
                                                                        to);
    } else if constexpr (Kind != Interpolation::vote) {
      float values[longest_stretch];
      (Kind == Interpolation::linear ? blend_stretch<Rank>
                                     : spline_stretch<Rank>)(source, stretch, count, from, values);
      write_stretch(job.target, to, values, count);
    }
  }
}

}  // namespace framewell::warp
