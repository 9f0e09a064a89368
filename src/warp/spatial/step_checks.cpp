#include "warp/spatial/step_checks.hpp"

#include "core/fail.hpp"
#include "warp/spatial/linear_steps.hpp"

namespace framewell::warp {

void check_border(BorderMode border) {
  if (border >= BorderMode::constant && border <= BorderMode::grid_wrap) return;
  fail(ErrorCode::invalid_argument, "there is no border mode {}", static_cast<int>(border));
}

void check_scale(const steps::Scale& step) {
  check_finite("its factors", step.factors);
  for (const double factor : step.factors) {
    if (factor > 0) continue;
    fail(ErrorCode::invalid_argument, "its factors must be above zero, not {}", factor);
  }
}

void check_elastic(const steps::Elastic& step) {
  check_finite("its sigma", {&step.sigma, 1});
  check_finite("its alpha", {&step.alpha, 1});
  check_finite("its truncate", {&step.truncate, 1});
  if (step.sigma < 0 || step.truncate < 0) {
    fail(ErrorCode::invalid_argument,
         "its sigma is {} and its truncate {}; neither may be negative", step.sigma, step.truncate);
  }
  check_border(step.border);
}

void blame_step(const Error& error, std::size_t index, const TransformStep& step) {
  constexpr std::array names{"scale",   "flip",     "translate", "rotate", "shear", "matrix",
                             "elastic", "displace", "undistort", "patch",  "resize"};
  static_assert(names.size() == std::variant_size_v<TransformStep>);
  fail(error.code(), "step {} ({}): {}", index + 1, names[step.index()], error.what());
}

}  // namespace framewell::warp
