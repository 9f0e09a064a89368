#include "cli/warp/lens_flags.hpp"

#include "cli/status.hpp"
#include "cli/values.hpp"
#include "cli/warp/numbers.hpp"

namespace framewell::cli {
namespace {

void set_camera(Lens& lens, std::vector<double> figures) {
  if (figures.size() == 9) {
    if (figures[1] != 0 || figures[3] != 0 || figures[6] != 0 || figures[7] != 0 ||
        figures[8] != 1) {
      refuse("expected a matrix of the form FX,0,CX,0,FY,CY,0,0,1");
    }
    figures = {figures[0], figures[4], figures[2], figures[5]};
  }
  if (figures.size() != 4 || figures[0] <= 0 || figures[1] <= 0) {
    refuse("expected FX,FY,CX,CY with positive focal lengths, or the matrix's 9 numbers");
  }
  lens.fx = figures[0];
  lens.fy = figures[1];
  lens.cx = figures[2];
  lens.cy = figures[3];
}

}  // namespace

FlagGroup lens_flags(Correction& correction) {
  using Text = const std::string&;
  const auto lens = [&correction]() -> Lens& {
    return correction.lens ? *correction.lens : correction.lens.emplace();
  };
  return {"Lens (as OpenCV calibrates it)",
          {{"--camera", "FX,FY,CX,CY", "The camera matrix in pixels, or its 9 numbers row by row",
            [lens](Text text) { set_camera(lens(), parse_numbers(text)); }},
           {"--lens", "K1,K2,P1,P2,...", "The distortion to undo: up to 14 coefficients",
            [lens](Text text) { lens().coefficients = parse_numbers(text); }},
           {"--fisheye", "", "The coefficients are cv::fisheye's K1,K2,K3,K4",
            [lens](Text) { lens().model = LensModel::fisheye; }},
           {"--lens-zoom", "X", "Under 1 keeps more of the edges (default 1, as cv::undistort)",
            [lens](Text text) { lens().zoom = parse_number(text, 0.05F, 100); }},
           {"--calibrated", "WxH", "The size of the pictures that were measured",
            [&correction](Text text) {
              const Size size = parse_size(text);
              correction.width = size.width;
              correction.height = size.height;
            }}}};
}

void check_lens_flags(const Correction& correction) {
  if (correction.lens && correction.lens->fx == 0) {
    refuse("a lens needs its camera matrix; add --camera FX,FY,CX,CY");
  }
}

}  // namespace framewell::cli
