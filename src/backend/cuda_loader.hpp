#pragma once

#include "backend/cuda_module.hpp"

namespace framewell {

/// Throws ErrorCode::device_unavailable where the module, or a library that it needs, is absent.
const CudaModule& load_cuda_module();

}  // namespace framewell
