#pragma once

#include <framewell/error.hpp>
#include <framewell/transform.hpp>

namespace framewell::warp {

void check_border(BorderMode border);
void check_scale(const steps::Scale& step);
void check_elastic(const steps::Elastic& step);

/// Throws the error again, with the step's number and kind before it.
[[noreturn]] void blame_step(const Error& error, std::size_t index, const TransformStep& step);

}  // namespace framewell::warp
