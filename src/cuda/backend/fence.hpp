#pragma once

#include <cuda_runtime_api.h>

namespace framewell::cuda {

/// Keeps the stream's next kernel from starting until all before it has ended and can be read, even
/// if it asks to start early. Can be captured.
///
/// cuDNN's kernels ask that, and some then read an operand before they wait. Not letting them start
/// is not enough: a kernel's exit also lets the next one start, before its last writes are visible.
void fence(cudaStream_t stream);

}  // namespace framewell::cuda
