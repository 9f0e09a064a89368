#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/expr.hpp"

namespace framewell::cuda {

/// As generated kernels spell it: always one word.
std::string_view type_name(DataType type);

/// CUDA source for a literal, or for an operation on the given arguments.
std::string formula(const graph::Term& term, const std::vector<std::string>& args);

}  // namespace framewell::cuda
