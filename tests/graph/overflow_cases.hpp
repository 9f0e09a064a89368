#pragma once

#include "graph/cases.hpp"

namespace framewell::test {

/// Models from "x" of [N,8,6,6] to "y". Inputs up to 1 fit float16 throughout. At `overflowing`
/// times that, some layers in the middle do not, though "y" stays small, and most hide the fact.
const std::vector<Case>& overflow_cases();
inline constexpr float overflowing = 1000;

}  // namespace framewell::test
