#pragma once

#include "cuda/ops/kernel_writer.hpp"
#include "cuda/ops/tiled/tiling.hpp"

namespace framewell::cuda::tiled {

/// The operands are the output, the input, the filter with its channels last, and the epilogue's.
/// The grid is not part of it, and its count of items is one of images.
KernelSource write_source(const graph::Program& program, const graph::Step& step,
                          const Layer& layer, const Tiling& tiling, const Hardware& hardware);

}  // namespace framewell::cuda::tiled
