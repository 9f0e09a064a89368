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

}  // namespace framewell::warp
