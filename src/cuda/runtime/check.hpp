#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

namespace framewell::cuda {

/// Throws an Error that says what was being done: ErrorCode::device_lost for a sticky error and
/// out_of_memory for that. Clears the thread's last error.
void check(cudaError_t status, std::string_view doing);

}  // namespace framewell::cuda
