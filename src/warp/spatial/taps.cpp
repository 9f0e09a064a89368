#include "warp/spatial/taps.hpp"

#include <numbers>

#include "warp/spatial/position.hpp"

namespace framewell::warp {
namespace {

constexpr double spline_pole = std::numbers::sqrt3 - 2;

Taps normalised(Taps taps) {
  double total = 0;
  for (const double weight : taps.weights) total += weight;
  for (double& weight : taps.weights) weight /= total;
  return taps;
}

}  // namespace

Taps gaussian_taps(double sigma, double truncate, int side, BorderMode border) {
  const int radius = static_cast<int>(std::floor(truncate * sigma + 0.5));
  const int period = period_of(side, border);
  const int count = std::min(2 * radius + 1, period > 0 ? period : 2 * side + 1);
  Taps taps{-(count / 2), std::vector<double>(count)};
  for (int offset = -radius; offset <= radius; ++offset) {
    const int tap = offset - taps.start;
    const double deviations = offset == 0 ? 0 : offset / sigma;
    taps.weights[period > 0 ? modulo(tap, period) : std::clamp(tap, 0, count - 1)] +=
        std::exp(-0.5 * deviations * deviations);
  }
  return normalised(std::move(taps));
}

Taps spline_taps() {
  constexpr int radius = 12;
  Taps taps{-radius, std::vector<double>(2 * radius + 1)};
  double weight = 1;
  for (int offset = 0; offset <= radius; ++offset, weight *= spline_pole) {
    taps.weights[radius - offset] = taps.weights[radius + offset] = weight;
  }
  return normalised(std::move(taps));
}

}  // namespace framewell::warp
