#pragma once

#include "cuda/ops/plan.hpp"
#include "cuda/ops/tiled/tiling.hpp"

namespace framewell::cuda::tiled {

/// Serves every count of items. The step's filter must have been packed with its channels last.
Recipe recipe(const graph::Program& program, const graph::Step& step, const Layer& layer,
              const Tiling& tiling, const Hardware& hardware);

}  // namespace framewell::cuda::tiled
