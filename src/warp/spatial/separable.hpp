#pragma once

#include <array>
#include <functional>

#include "warp/spatial/filter_pass.hpp"

namespace framewell::warp {

/// An elastic step's blurred noise, before its gain.
struct NoiseField {
  int rank = 3;
  std::array<int, 3> side{1, 1, 1};
  std::array<double, 3> sigma{};  ///< In voxels.
  double truncate = 4;
  BorderMode border = BorderMode::reflect;
  std::uint64_t seed = 0;

  bool operator==(const NoiseField&) const = default;
};

/// What a separable filter needs of its device.
struct FilterBench {
  /// Memory for this many floats: for the result, and for what lies between two passes.
  std::function<float*(std::int64_t)> result;
  std::function<float*(std::int64_t)> spare;
  std::function<void(const FilterPass&)> run;
};

/// The exact Gaussian of scipy.ndimage.gaussian_filter.
Array blur_noise(const NoiseField& field, const FilterBench& bench);

/// The coefficients of the cubic B-spline through `source`, with a margin that holds every voxel
/// which a folded position can read.
Array spline_coefficients(const Array& source, int rank, BorderMode border, float fill,
                          const FilterBench& bench);

}  // namespace framewell::warp
