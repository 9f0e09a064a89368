#pragma once

#include <cmath>

#include <framewell/lens.hpp>

#include "core/host_device.hpp"

namespace framewell::warp {

/// OpenCV's lens models, ready to evaluate. Real is float or double.
template <typename Real>
struct LensTerms {
  Real to_ray[4];    ///< From the straightened picture: x scale, x offset, y scale, y offset.
  Real radial[6];    ///< k1 to k6.
  Real tangent[2];   ///< p1, p2.
  Real prism[4];     ///< s1 to s4.
  Real to_pixel[9];  ///< The sensor's tilt and then the camera matrix, row by row.
  bool fisheye;
};

/// Throws ErrorCode::invalid_argument for figures that no camera has.
void check_lens(const Lens& lens);

/// Checks it first.
template <typename Real>
LensTerms<Real> lens_terms(const Lens& lens);

/// What a ray's distance from the axis is multiplied by, given the square of that distance.
template <typename Real>
FRAMEWELL_HOST_DEVICE Real radial_gain(const LensTerms<Real>& lens, Real r2) {
  const Real* k = lens.radial;
  if (!lens.fisheye) {
    return (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[2]))) /
           (1 + r2 * (k[3] + r2 * (k[4] + r2 * k[5])));
  }
  const Real r = std::sqrt(r2);
  const Real angle = std::atan(r);
  const Real a2 = angle * angle;
  return r2 > 0 ? angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])))) / r : 1;
}

/// The pixel where the camera saw the ray (u, v, 1).
template <typename Real>
FRAMEWELL_HOST_DEVICE void project_ray(const LensTerms<Real>& lens, Real u, Real v, Real& x,
                                       Real& y) {
  const Real r2 = u * u + v * v;
  const Real gain = radial_gain(lens, r2);
  const Real a = u * gain + 2 * lens.tangent[0] * u * v + lens.tangent[1] * (r2 + 2 * u * u) +
                 r2 * (lens.prism[0] + r2 * lens.prism[1]);
  const Real b = v * gain + 2 * lens.tangent[1] * u * v + lens.tangent[0] * (r2 + 2 * v * v) +
                 r2 * (lens.prism[2] + r2 * lens.prism[3]);
  const Real* m = lens.to_pixel;
  const Real scale = 1 / (m[6] * a + m[7] * b + m[8]);
  x = (m[0] * a + m[1] * b + m[2]) * scale;
  y = (m[3] * a + m[4] * b + m[5]) * scale;
}

/// Takes a pixel of the straightened picture to where the camera saw it, as
/// cv::initUndistortRectifyMap does.
template <typename Real>
FRAMEWELL_HOST_DEVICE void distort(const LensTerms<Real>& lens, Real& x, Real& y) {
  project_ray(lens, x * lens.to_ray[0] + lens.to_ray[1], y * lens.to_ray[2] + lens.to_ray[3], x, y);
}

}  // namespace framewell::warp
