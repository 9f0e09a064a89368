#pragma once

#include "device/device.hpp"
#include "warp/spatial/kernels.hpp"

namespace framewell::cuda {

std::unique_ptr<warp::Kernels> make_warp_kernels(const std::shared_ptr<Device>& device);

}  // namespace framewell::cuda
