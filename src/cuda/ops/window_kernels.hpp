#pragma once

#include "cuda/ops/kernel_writer.hpp"

namespace framewell::cuda {

KernelSource pool_kernel(const graph::Program& program, const graph::Step& step,
                         const graph::Pool& pool);

/// Without tensor cores, for any convolution whose filter is in `generated_filter_order`.
KernelSource conv_kernel(const graph::Program& program, const graph::Step& step,
                         const graph::Conv& conv);

}  // namespace framewell::cuda
