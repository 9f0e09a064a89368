#pragma once

/// NVTX ranges on the calling thread, in the domain "Framewell". They do nothing unless a profiler
/// has injected itself.
namespace framewell::cuda {

void push_range(const char* name) noexcept;
void pop_range() noexcept;

}  // namespace framewell::cuda
