#pragma once

#include "cuda/backend/arena.hpp"

namespace framewell::cuda {

/// Times one plan of a step alone, on whatever the arena holds.
double microseconds(const Network& network, const Arena& arena, const Operation& operation,
                    const Plan& plan, int items);

/// Leaves each operation with its fastest plan, and has the workshop remember the contests. Nothing
/// else may use the arena meanwhile, and its workspace may be too small afterwards.
void tune(Network& network, const Arena& arena, Workshop& workshop, const Log& log);

}  // namespace framewell::cuda
