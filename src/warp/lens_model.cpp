#include "warp/lens_model.hpp"

#include "core/fail.hpp"

namespace framewell::warp {

void check_lens(const Lens& lens) {
  for (const CameraMatrix& camera : {lens.camera, lens.straightened.value_or(lens.camera)}) {
    if (!(camera.fx > 0 && camera.fy > 0) ||
        !std::isfinite(camera.fx + camera.fy + camera.cx + camera.cy)) {
      fail(ErrorCode::invalid_argument,
           "a lens has fx {}, fy {}, cx {} and cy {}; all must be finite, and fx and fy above zero",
           camera.fx, camera.fy, camera.cx, camera.cy);
    }
  }
  for (const double coefficient : lens.distortion) {
    if (!std::isfinite(coefficient)) {
      fail(ErrorCode::invalid_argument, "a lens has the distortion coefficient {}", coefficient);
    }
  }
}

}  // namespace framewell::warp
