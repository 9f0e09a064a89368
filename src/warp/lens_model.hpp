#pragma once

#include <cmath>

#include <framewell/lens.hpp>

#include "core/host_device.hpp"

namespace framewell::warp {

/// OpenCV's lens model, ready to evaluate. Real is float or double.
template <typename Real>
struct LensModel {
  Real to_ray[4];    ///< From the straightened picture: x scale, x offset, y scale, y offset.
  Real radial[6];    ///< k1 to k6.
  Real tangent[2];   ///< p1, p2.
  Real prism[4];     ///< s1 to s4.
  Real to_pixel[9];  ///< The sensor's tilt and then the camera matrix, row by row.
};

/// Throws ErrorCode::invalid_argument unless all is finite and the focal lengths are above zero.
void check_lens(const Lens& lens);

template <typename Real>
LensModel<Real> lens_model(const Lens& lens) {
  const auto real = [](double value) { return static_cast<Real>(value); };
  const CameraMatrix& camera = lens.camera;
  const CameraMatrix ideal = lens.straightened.value_or(camera);
  const auto& d = lens.distortion;
  const double cos_x = std::cos(d[12]), sin_x = std::sin(d[12]);
  const double cos_y = std::cos(d[13]), sin_y = std::sin(d[13]);
  const double tilt[3][3] = {
      {cos_x, 0, 0}, {-sin_x * sin_y, cos_y, 0}, {sin_y, -cos_y * sin_x, cos_y * cos_x}};
  LensModel<Real> model{
      .to_ray = {real(1 / ideal.fx), real(-ideal.cx / ideal.fx), real(1 / ideal.fy),
                 real(-ideal.cy / ideal.fy)},
      .radial = {real(d[0]), real(d[1]), real(d[4]), real(d[5]), real(d[6]), real(d[7])},
      .tangent = {real(d[2]), real(d[3])},
      .prism = {real(d[8]), real(d[9]), real(d[10]), real(d[11])}};
  for (int column = 0; column < 3; ++column) {
    model.to_pixel[column] = real(camera.fx * tilt[0][column] + camera.cx * tilt[2][column]);
    model.to_pixel[3 + column] = real(camera.fy * tilt[1][column] + camera.cy * tilt[2][column]);
    model.to_pixel[6 + column] = real(tilt[2][column]);
  }
  return model;
}

/// Takes a pixel of the straightened picture to where the camera saw it, as
/// cv::initUndistortRectifyMap does.
template <typename Real>
FRAMEWELL_HOST_DEVICE void distort(const LensModel<Real>& lens, Real& x, Real& y) {
  const Real u = x * lens.to_ray[0] + lens.to_ray[1];
  const Real v = y * lens.to_ray[2] + lens.to_ray[3];
  const Real r2 = u * u + v * v;
  const Real* k = lens.radial;
  const Real gain =
      (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[2]))) / (1 + r2 * (k[3] + r2 * (k[4] + r2 * k[5])));
  const Real a = u * gain + 2 * lens.tangent[0] * u * v + lens.tangent[1] * (r2 + 2 * u * u) +
                 r2 * (lens.prism[0] + r2 * lens.prism[1]);
  const Real b = v * gain + 2 * lens.tangent[1] * u * v + lens.tangent[0] * (r2 + 2 * v * v) +
                 r2 * (lens.prism[2] + r2 * lens.prism[3]);
  const Real* m = lens.to_pixel;
  const Real scale = 1 / (m[6] * a + m[7] * b + m[8]);
  x = (m[0] * a + m[1] * b + m[2]) * scale;
  y = (m[3] * a + m[4] * b + m[5]) * scale;
}

}  // namespace framewell::warp
