#pragma once

#include "cuda/ops/kernel_writer.hpp"
#include "cuda/ops/machine_code.hpp"

namespace framewell::cuda {

/// Serves every count of items.
Recipe kernel_recipe(KernelSource source, int capability);

}  // namespace framewell::cuda
