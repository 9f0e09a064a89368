#pragma once

#include "backend/backend.hpp"

namespace framewell::cuda {

/// `device` is a Gpu.
std::shared_ptr<Backend> make_backend(const std::shared_ptr<Device>& device, const Log& log);

}  // namespace framewell::cuda
