#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

namespace framewell::cuda {

/// Throws an Error that says what was being done: ErrorCode::device_lost for a sticky error and
/// out_of_memory for that. Clears the thread's last error.
void check(cudaError_t status, std::string_view doing);

/// For the status of a query: whether the work is done. Throws if it has failed.
bool check_done(cudaError_t status);

/// Keeps a failure that was dealt with from being blamed on the thread's next kernel launch.
inline void clear_last_error() noexcept { static_cast<void>(cudaGetLastError()); }

/// For clean-up, which fails only on a lost GPU, and other calls report that.
inline void ignore(cudaError_t status) noexcept {
  if (status != cudaSuccess) clear_last_error();
}

}  // namespace framewell::cuda
