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

Taps short_reflected_taps(int side, int index) {
  constexpr double z = spline_pole;
  const double lap = std::pow(z, side);
  Taps taps;
  for (int impulse = 0; impulse < side; ++impulse) {
    std::vector<double> line(side);
    line[impulse] = 6;
    // The error: the last term takes the sum so far where it should take the first voxel.
    double sum = 0;
    for (int i = 0; i < side; ++i) {
      sum += std::pow(z, i) * (line[i] + lap * (i == side - 1 ? sum : line[side - 1 - i]));
    }
    line[0] += sum * z / (1 - lap * lap);
    for (int i = 1; i < side; ++i) line[i] += z * line[i - 1];
    line[side - 1] *= z / (z - 1);
    for (int i = side - 2; i >= 0; --i) line[i] = z * (line[i + 1] - line[i]);
    taps.weights.push_back(line[index]);
  }
  return taps;
}

}  // namespace framewell::warp
