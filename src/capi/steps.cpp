#include <cmath>

#include "capi/transform.hpp"

namespace framewell::capi {
namespace {

using Numbers = std::span<const double>;

void check_count(Numbers numbers, std::size_t least, std::size_t most, const char* step) {
  if (numbers.size() >= least && numbers.size() <= most) return;
  refuse(FW_INVALID_ARGUMENT, "{} takes {} numbers, and has {}", step,
         least == most ? std::to_string(least) : fmt::format("{} to {}", least, most),
         numbers.size());
}

std::vector<double> list_of(Numbers numbers, std::size_t least, std::size_t most,
                            const char* step) {
  check_count(numbers, least, most, step);
  return {numbers.begin(), numbers.end()};
}

std::int64_t whole(double number, double least = -0x1p53, double most = 0x1p53) {
  if (!(number >= least && number <= most) || number != std::floor(number)) {
    refuse(FW_INVALID_ARGUMENT, "a step has {} where it takes a whole number from {:.0f} to {:.0f}",
           number, least, most);
  }
  return static_cast<std::int64_t>(number);
}

int axis_of(double number) { return static_cast<int>(whole(number, 0, 2)); }

Shape sides_of(Numbers numbers) {
  Shape sides;
  for (const double number : numbers) sides.push_back(whole(number));
  return sides;
}

steps::Elastic elastic_of(Numbers numbers) {
  check_count(numbers, 2, 5, "FW_STEP_ELASTIC");
  steps::Elastic step{.sigma = numbers[0], .alpha = numbers[1]};
  if (numbers.size() > 2) step.seed = whole(numbers[2], 0);
  if (numbers.size() > 3) step.truncate = numbers[3];
  if (numbers.size() > 4)
    step.border = static_cast<BorderMode>(whole(numbers[4], 0, FW_BORDER_GRID_WRAP));
  return step;
}

steps::Undistort undistort_of(Numbers numbers, LensModel model) {
  return {{.fx = numbers[0],
           .fy = numbers[1],
           .cx = numbers[2],
           .cy = numbers[3],
           .coefficients = {numbers.begin() + 5, numbers.end()},
           .model = model,
           .zoom = numbers[4]}};
}

steps::Patch patch_of(Numbers numbers) {
  check_count(numbers, 2, 6, "FW_STEP_PATCH");
  const std::size_t rank = numbers.size() > 3 ? numbers.size() / 2 : numbers.size();
  return {sides_of(numbers.first(rank)), sides_of(numbers.subspan(rank))};
}

}  // namespace

TransformStep step_of(std::int32_t kind, Numbers numbers) {
  switch (kind) {
    case FW_STEP_SCALE:
      return steps::Scale{list_of(numbers, 1, 3, "FW_STEP_SCALE")};
    case FW_STEP_FLIP:
      check_count(numbers, 1, 1, "FW_STEP_FLIP");
      return steps::Flip{axis_of(numbers[0])};
    case FW_STEP_TRANSLATE:
      return steps::Translate{list_of(numbers, 2, 3, "FW_STEP_TRANSLATE")};
    case FW_STEP_ROTATE:
      return steps::Rotate{list_of(numbers, 1, 3, "FW_STEP_ROTATE")};
    case FW_STEP_SHEAR:
      check_count(numbers, 3, 3, "FW_STEP_SHEAR");
      return steps::Shear{axis_of(numbers[0]), axis_of(numbers[1]), numbers[2]};
    case FW_STEP_MATRIX:
      return steps::Matrix{list_of(numbers, 6, 16, "FW_STEP_MATRIX")};
    case FW_STEP_ELASTIC:
      return elastic_of(numbers);
    case FW_STEP_UNDISTORT:
      check_count(numbers, 5, 19, "FW_STEP_UNDISTORT");
      return undistort_of(numbers, LensModel::pinhole);
    case FW_STEP_FISHEYE:
      check_count(numbers, 5, 9, "FW_STEP_FISHEYE");
      return undistort_of(numbers, LensModel::fisheye);
    case FW_STEP_PATCH:
      return patch_of(numbers);
    case FW_STEP_RESIZE:
      check_count(numbers, 2, 3, "FW_STEP_RESIZE");
      return steps::Resize{sides_of(numbers)};
    default:
      refuse(FW_INVALID_ARGUMENT, "there is no step {}", kind);
  }
}

}  // namespace framewell::capi
