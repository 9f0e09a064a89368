#pragma once

#include <vector>

#include <framewell/transform.hpp>

namespace framewell::warp {

/// Output i of a line is the sum of weights[k] * input[i + start + k].
struct Taps {
  int start = 0;
  std::vector<double> weights;
};

/// However wide it is, it has at most 2 * side + 1 taps: those that read one voxel are joined.
Taps gaussian_taps(double sigma, double truncate, int side, BorderMode border);

/// The inverse of sampling a cubic B-spline, cut off where it has fallen to 1e-7.
Taps spline_taps();

/// SciPy starts its recursion for `reflect` with a small error, which shows on axes up to this
/// long.
inline constexpr int short_reflected_side = 5;

/// What each voxel of such an axis adds to coefficient `index`, as SciPy has it.
Taps short_reflected_taps(int side, int index);

}  // namespace framewell::warp
