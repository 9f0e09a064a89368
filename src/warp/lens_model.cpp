#include "warp/lens_model.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"

namespace framewell::warp {

void check_lens(const Lens& lens) {
  if (!(lens.fx > 0 && lens.fy > 0 && lens.zoom > 0) ||
      !std::isfinite(lens.fx + lens.fy + lens.cx + lens.cy + lens.zoom)) {
    fail(ErrorCode::invalid_argument,
         "a lens has fx {}, fy {}, cx {}, cy {} and zoom {}; all must be finite, and fx, fy and "
         "zoom above zero",
         lens.fx, lens.fy, lens.cx, lens.cy, lens.zoom);
  }
  const std::size_t most = lens.model == LensModel::fisheye ? 4 : 14;
  if (lens.coefficients.size() > most) {
    fail(ErrorCode::invalid_argument, "a lens has {} coefficients, and its model takes {} at most",
         lens.coefficients.size(), most);
  }
  for (const double coefficient : lens.coefficients) {
    if (!std::isfinite(coefficient)) {
      fail(ErrorCode::invalid_argument, "a lens has the coefficient {}; it must be finite",
           coefficient);
    }
  }
}

template <typename Real>
LensTerms<Real> lens_terms(const Lens& lens) {
  check_lens(lens);
  const auto real = [](double value) { return static_cast<Real>(value); };
  const bool fisheye = lens.model == LensModel::fisheye;
  std::array<double, 14> d{};
  std::copy(lens.coefficients.begin(), lens.coefficients.end(), d.begin());
  if (fisheye) d = {d[0], d[1], 0, 0, d[2], d[3]};
  const double fx = lens.fx * lens.zoom, fy = lens.fy * lens.zoom;
  LensTerms<Real> terms{
      .to_ray = {real(1 / fx), real(-lens.cx / fx), real(1 / fy), real(-lens.cy / fy)},
      .radial = {real(d[0]), real(d[1]), real(d[4]), real(d[5]), real(d[6]), real(d[7])},
      .tangent = {real(d[2]), real(d[3])},
      .prism = {real(d[8]), real(d[9]), real(d[10]), real(d[11])},
      .fisheye = fisheye};
  const double cos_x = std::cos(d[12]), sin_x = std::sin(d[12]);
  const double cos_y = std::cos(d[13]), sin_y = std::sin(d[13]);
  const double tilt[3][3] = {
      {cos_x, 0, 0}, {-sin_x * sin_y, cos_y, 0}, {sin_y, -cos_y * sin_x, cos_y * cos_x}};
  for (int column = 0; column < 3; ++column) {
    terms.to_pixel[column] = real(lens.fx * tilt[0][column] + lens.cx * tilt[2][column]);
    terms.to_pixel[3 + column] = real(lens.fy * tilt[1][column] + lens.cy * tilt[2][column]);
    terms.to_pixel[6 + column] = real(tilt[2][column]);
  }
  return terms;
}

template LensTerms<float> lens_terms(const Lens&);
template LensTerms<double> lens_terms(const Lens&);

}  // namespace framewell::warp
