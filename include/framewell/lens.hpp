#pragma once

#include <string_view>
#include <vector>

#include <framewell/export.hpp>

namespace framewell {

enum class LensModel {
  pinhole,  ///< Of cv::calibrateCamera: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tx, ty.
  fisheye,  ///< Of cv::fisheye::calibrate: k1, k2, k3, k4.
};

FRAMEWELL_API std::string_view to_string(LensModel model) noexcept;

/// A camera as OpenCV calibrates it. As there, the centre of the first pixel is at (0, 0).
struct Lens {
  double fx = 0;  ///< The camera matrix, in pixels.
  double fy = 0;
  double cx = 0;
  double cy = 0;
  std::vector<double> coefficients;  ///< In the model's order. Those left off the end are 0.
  LensModel model = LensModel::pinhole;
  /// The straightened picture's focal lengths, over fx and fy. 1 is what cv::undistort shows, and
  /// less keeps more of a wide lens's edges.
  double zoom = 1;
};

}  // namespace framewell
