#pragma once

#include "cuda/ops/kernel_writer.hpp"

namespace framewell::cuda {

/// The kernels worth timing at a count of items. All have the same operands.
std::vector<KernelSource> attention_kernels(const graph::Program& program, const graph::Step& step,
                                            int items, int capability);

}  // namespace framewell::cuda
