#pragma once

#include "graph/cases.hpp"

namespace framewell::test {

/// The operators that are lowered as several simpler ones.
std::vector<Case> composite_cases();

}  // namespace framewell::test
