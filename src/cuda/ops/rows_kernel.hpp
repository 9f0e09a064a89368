#pragma once

#include "cuda/ops/kernel_writer.hpp"

namespace framewell::cuda {

/// For a reduction, or rows. Several threads share each row, hold it in registers if it is short,
/// and join their parts in a fixed order.
KernelSource rows_kernel(const graph::Program& program, const graph::Step& step);

}  // namespace framewell::cuda
