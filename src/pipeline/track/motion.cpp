#include "pipeline/track/motion.hpp"

#include <algorithm>

namespace framewell::track {
namespace {

// Standard deviations, in sizes of the box and in seconds.
constexpr double detection_noise = 0.05;
constexpr double first_speed = 2;
constexpr double wander = 0.25;  ///< Of a value within a second, apart from its speed.
constexpr double swerve = 1;     ///< Of a speed within a second.

double squared(double value) { return value * value; }

std::array<double, 4> axes_of(const Box& box) {
  return {(box.left + box.right) / 2.0, (box.top + box.bottom) / 2.0, box.right - box.left,
          box.bottom - box.top};
}

double size_of(const Box& box) {
  return std::max({box.right - box.left, box.bottom - box.top, 1.0F});
}

}  // namespace

Motion::Motion(const Box& seen) : size_(size_of(seen)) {
  std::ranges::transform(axes_of(seen), axes_.begin(), [&](double value) {
    return Axis{.value = value,
                .value_variance = squared(detection_noise * size_),
                .speed_variance = squared(first_speed * size_)};
  });
}

void Motion::advance(double seconds) {
  const double swerved = squared(swerve * size_) * seconds;
  for (Axis& axis : axes_) {
    axis.value += axis.speed * seconds;
    axis.value_variance += squared(wander * size_) * seconds + 2 * axis.covariance * seconds +
                           (axis.speed_variance + swerved / 3) * squared(seconds);
    axis.covariance += (axis.speed_variance + swerved / 2) * seconds;
    axis.speed_variance += swerved;
  }
}

void Motion::correct(const Box& seen) {
  size_ = size_of(seen);
  const std::array<double, 4> values = axes_of(seen);
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    Axis& axis = axes_[i];
    const double doubt = axis.value_variance + squared(detection_noise * size_);
    const double value_gain = axis.value_variance / doubt;
    const double speed_gain = axis.covariance / doubt;
    const double surprise = values[i] - axis.value;
    axis.value += value_gain * surprise;
    axis.speed += speed_gain * surprise;
    axis.speed_variance -= speed_gain * axis.covariance;
    axis.covariance *= 1 - value_gain;
    axis.value_variance *= 1 - value_gain;
  }
}

void Motion::stop_growing() { axes_[2].speed = axes_[3].speed = 0; }

Box Motion::box() const {
  const auto edge = [&](int axis, double side) {
    return static_cast<float>(axes_[axis].value + side * std::max(axes_[axis + 2].value, 0.0) / 2);
  };
  return {edge(0, -1), edge(1, -1), edge(0, 1), edge(1, 1)};
}

}  // namespace framewell::track
