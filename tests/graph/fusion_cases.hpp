#pragma once

#include "graph/cases.hpp"

namespace framewell::test {

/// Selections, products, rows and attention as exporters spell them, and their near misses.
const std::vector<Case>& fusion_cases();

}  // namespace framewell::test
