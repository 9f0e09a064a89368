#pragma once

#include <string>

#include "cuda/ops/kernel_writer.hpp"
#include "cuda/ops/plan.hpp"

namespace framewell::cuda {

/// Machine code for a compute capability such as 90. Needs no GPU.
std::string compile_kernel(const std::string& text, int capability);

/// Serves every count of items.
Recipe kernel_recipe(KernelSource source, int capability);

}  // namespace framewell::cuda
