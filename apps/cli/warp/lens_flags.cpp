#include "cli/warp/lens_flags.hpp"

#include "cli/shared_flags.hpp"

namespace framewell::cli {

FlagGroup lens_flags(Correction& correction) {
  return {
      "Lens (as OpenCV calibrates it)",
      {option("--camera", "FX,FY,CX,CY", "The camera matrix in pixels, or its 9 numbers row by row",
              correction),
       option("--lens", "K1,K2,P1,P2,...", "The distortion to undo: up to 14 coefficients",
              correction),
       option("--fisheye", "", "The coefficients are cv::fisheye's K1,K2,K3,K4", correction),
       option("--lens-zoom", "X", "Under 1 keeps more of the edges (default 1, as cv::undistort)",
              correction),
       option("--calibrated", "WxH", "The size of the pictures that were measured", correction)}};
}

void check_lens_flags(const Correction& correction) {
  if (correction.lens && correction.lens->fx == 0) {
    refuse("a lens needs its camera matrix; add --camera FX,FY,CX,CY");
  }
  if (correction.aspect != 0 && !correction.perspective) refuse("--aspect needs --perspective");
  if (correction.width != 0 && correction.empty())
    refuse("--calibrated is the size at which a correction was measured, and none is given");
}

}  // namespace framewell::cli
