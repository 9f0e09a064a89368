#pragma once

#include <vector>

#include "graph/program.hpp"

namespace framewell::test {

/// Runs a program on the host, slowly, so that lowering can be checked with no GPU. It uses the
/// real memory plan, in an arena that starts as NaN, and takes and returns tensors for each item.
std::vector<std::vector<Tensor>> interpret(const graph::Program& program,
                                           const std::vector<std::vector<Tensor>>& items);

}  // namespace framewell::test
