#pragma once

#include "cuda/ops/plan.hpp"

namespace framewell::cuda {

/// For any step but a dense convolution, on a GPU of a compute capability such as 90.
Recipe recipe_for(const graph::Program& program, const graph::Step& step, int items,
                  int capability);

}  // namespace framewell::cuda
