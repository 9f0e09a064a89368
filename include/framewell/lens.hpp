#pragma once

#include <array>
#include <optional>

namespace framewell {

/// OpenCV's camera matrix, in pixels. Whole coordinates are the centres of pixels.
struct CameraMatrix {
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;
};

/// A camera as cv::calibrateCamera describes it.
struct Lens {
  CameraMatrix camera;
  /// k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau x, tau y. Those left out are zero.
  std::array<double, 14> distortion{};
  /// Of the straightened picture, as cv::undistort's newCameraMatrix. By default, `camera`.
  std::optional<CameraMatrix> straightened;
};

}  // namespace framewell
