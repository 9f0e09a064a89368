#pragma once

#include "cuda/ops/kernel_writer.hpp"

namespace framewell::cuda {

/// For any step but a matrix product or attention. A convolution's filter must have been packed in
/// the order `generated_filter_order` gives.
KernelSource generate_kernel(const graph::Program& program, const graph::Step& step);

/// Output channels last, to match a thread's lanes.
inline graph::AxisOrder generated_filter_order() { return {2, 3, 1, 0}; }

}  // namespace framewell::cuda
