#include "core/fail.hpp"
#include "pipeline/file/keys.hpp"
#include "pipeline/file/values.hpp"

namespace framewell::typed {
namespace {

Lens& lens_of(Correction& correction) {
  if (!correction.lens) correction.lens = Lens{};
  return *correction.lens;
}

void set_camera(Correction& correction, std::string_view text) {
  std::vector<double> v = numbers(text);
  if (v.size() == 9 && v[1] == 0 && v[3] == 0 && v[6] == 0 && v[7] == 0 && v[8] == 1) {
    v = {v[0], v[4], v[2], v[5]};
  }
  if (v.size() != 4 || v[0] <= 0 || v[1] <= 0) {
    fail(ErrorCode::invalid_argument,
         "expected fx,fy,cx,cy or the matrix fx,0,cx,0,fy,cy,0,0,1, with fx and fy above 0");
  }
  Lens& lens = lens_of(correction);
  lens.fx = v[0];
  lens.fy = v[1];
  lens.cx = v[2];
  lens.cy = v[3];
}

void set_coefficients(Correction& correction, std::string_view text) {
  const std::vector<double> values = numbers(text);
  if (values.empty() || values.size() > 14) {
    fail(ErrorCode::invalid_argument, "expected up to 14 numbers, as in -0.3,0.1,0,0");
  }
  lens_of(correction).coefficients = values;
}

void set_fisheye(Correction& correction, std::string_view text) {
  const bool fisheye = truth(text);
  if (!fisheye && !correction.lens) return;
  lens_of(correction).model = fisheye ? LensModel::fisheye : LensModel::pinhole;
}

void set_calibrated(Correction& correction, std::string_view text) {
  const auto [width, height] = size(text);
  correction.width = width;
  correction.height = height;
}

void set_perspective(Correction& correction, std::string_view text) {
  const std::vector<double> values = numbers(text);
  if (values.size() != 8) {
    fail(ErrorCode::invalid_argument, "expected x,y for four corners, clockwise from the top left");
  }
  Quad quad;
  for (std::size_t i = 0; i < quad.corners.size(); ++i) {
    quad.corners[i] = {static_cast<float>(values[2 * i]), static_cast<float>(values[2 * i + 1])};
  }
  correction.perspective = quad;
}

void set_aspect(Correction& correction, std::string_view text) {
  const double aspect = ratio(text);
  if (aspect <= 0) fail(ErrorCode::invalid_argument, "expected a ratio above 0, as in 210/297");
  correction.aspect = aspect;
}

}  // namespace

Keys<Correction> correction_keys() {
  static constexpr auto keys = std::to_array<Key<Correction>>({
      {"camera", set_camera, Form::numbers},
      {"lens", set_coefficients, Form::numbers},
      {"fisheye", set_fisheye},
      {"lens_zoom",
       [](Correction& c, std::string_view t) { lens_of(c).zoom = number(t, 0.05, 100); }},
      {"calibrated", set_calibrated},
      {"perspective", set_perspective, Form::numbers},
      {"aspect", set_aspect},
  });
  return keys;
}

}  // namespace framewell::typed
