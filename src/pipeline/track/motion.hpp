#pragma once

#include <array>

#include <framewell/result.hpp>

namespace framewell::track {

/// A Kalman filter for a box whose centre and sides each change at a steady speed. Its steps are in
/// seconds, since frames are dropped, and its noise grows with the box.
class Motion {
 public:
  explicit Motion(const Box& seen);

  void advance(double seconds);
  void correct(const Box& seen);
  /// For a box that is hidden, which shrank as it went behind something.
  void stop_growing();
  Box box() const;

 private:
  /// One value with its speed, and their covariance.
  struct Axis {
    double value = 0;
    double speed = 0;
    double value_variance = 0;
    double covariance = 0;
    double speed_variance = 0;
  };

  std::array<Axis, 4> axes_;  ///< The centre's x and y, the width and the height.
  double size_;
};

}  // namespace framewell::track
