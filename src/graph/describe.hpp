#pragma once

#include <string>

#include "graph/program.hpp"

namespace framewell::graph {

/// One line for logs and error messages, as "conv 3x3 from 4 [1,16,320,320] '/stem/Conv'".
std::string describe(const Step& step);

}  // namespace framewell::graph
