#pragma once

#include "cuda/ops/kernel_writer.hpp"

namespace framewell::cuda {

KernelSource pool_kernel(const graph::Program& program, const graph::Step& step,
                         const graph::Pool& pool);

/// Without tensor cores, for any convolution whose filter is in `generated_filter_order`. A
/// thread works out a strip of neighbouring pixels, which share their loads.
KernelSource conv_kernel(const graph::Program& program, const graph::Step& step,
                         const graph::Conv& conv, int strip = 1);

}  // namespace framewell::cuda
