#pragma once

#include "cuda/ops/kernel_writer.hpp"

namespace framewell::cuda {

/// A block finds up to 1,024 neighbouring ranks of one row: a radix selection of the bounds of
/// those ranks, and then a sort by counting of what lies between them.
KernelSource top_k_kernel(const graph::Program& program, const graph::Step& step,
                          const graph::TopK& top);

}  // namespace framewell::cuda
