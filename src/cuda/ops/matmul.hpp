#pragma once

#include "cuda/ops/plan.hpp"

namespace framewell::cuda {

/// On cuBLASLt, accumulating in float32.
Recipe matmul_recipe(const graph::Program& program, const graph::Step& step, int items);

}  // namespace framewell::cuda
