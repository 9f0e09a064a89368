#include "warp/camera_lens.hpp"

#include <array>
#include <numbers>

namespace framewell::warp {
namespace {

float reach_of(const LensTerms<float>& terms) {
  constexpr int steps = 128;
  static const std::array<float, steps> tangents = [] {
    std::array<float, steps> all{};
    for (int i = 0; i < steps; ++i) all[i] = std::tan(std::numbers::pi_v<float> / 2 * i / steps);
    return all;
  }();
  std::array<float, steps> radii{};
  for (int i = 1; i < steps; ++i) {
    radii[i] = tangents[i] * radial_gain(terms, tangents[i] * tangents[i]);
    // One odd value is no turn: fitted fractions often have a pole and a zero that nearly cancel.
    if (i >= 3 && !(radii[i] > radii[i - 2]) && !(radii[i - 1] > radii[i - 3])) {
      return tangents[i - 2] * tangents[i - 2];
    }
  }
  return tangents.back() * tangents.back();
}

}  // namespace

CameraLens camera_lens(const Lens& lens) {
  const LensTerms<float> terms = lens_terms<float>(lens);
  return {reach_of(terms), terms};
}

std::optional<Point> to_straight(const CameraLens& lens, Point recorded) {
  struct Trial {
    Point at;
    Point miss;
    float distance;
  };
  const auto attempt = [&](Point at) {
    Point landed = at;
    const bool seen = to_recorded(lens, landed);
    const Point miss{landed.x - recorded.x, landed.y - recorded.y};
    return Trial{at, miss, seen ? std::hypot(miss.x, miss.y) : HUGE_VALF};
  };
  // Newton's method from the axis. A step is halved until it helps, so it never passes the rim.
  const float* to_ray = lens.terms.to_ray;
  const Point axis{0.5F - to_ray[1] / to_ray[0], 0.5F - to_ray[3] / to_ray[2]};
  Trial best = attempt(axis);
  for (int round = 0; round < 30 && best.distance > 1e-3F; ++round) {
    const auto [at, miss, distance] = best;
    const float nudge = (1 / to_ray[0] + std::hypot(at.x - axis.x, at.y - axis.y)) / 1000;
    const Point right = attempt({at.x + nudge, at.y}).miss;
    const Point down = attempt({at.x, at.y + nudge}).miss;
    const float scale =
        nudge / ((right.x - miss.x) * (down.y - miss.y) - (down.x - miss.x) * (right.y - miss.y));
    Point step{scale * (down.x * miss.y - down.y * miss.x),
               scale * (right.y * miss.x - right.x * miss.y)};
    for (int halvings = 0; halvings < 12 && best.distance == distance; ++halvings) {
      const Trial next = attempt({at.x + step.x, at.y + step.y});
      if (next.distance < distance) best = next;
      step = {step.x / 2, step.y / 2};
    }
    if (best.distance == distance) break;
  }
  return best.distance < 0.05F ? std::optional(best.at) : std::nullopt;
}

}  // namespace framewell::warp
