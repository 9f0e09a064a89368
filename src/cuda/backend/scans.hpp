#pragma once

#include "cuda/backend/network.hpp"

namespace framewell::cuda {

/// A library's step raises no overflow, but an infinity that it stores reaches a kernel that does,
/// unless another library step clamps it on the way or it is an output. This gives those steps a
/// kernel that only looks. Call it once tuning has chosen the plans.
void add_scans(Network& network, Workshop& workshop, const Log& log);

}  // namespace framewell::cuda
