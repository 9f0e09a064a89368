#pragma once

#include "device/device.hpp"

namespace framewell {

/// These throw unless the bytes lie where their Location says, and the device can read them there.
/// A wrong pointer would otherwise crash the process, or lose the GPU for every other caller.
void check_placement(const Device& device, const Frame& frame);
void check_placement(const Device& device, const Tensor& tensor);

}  // namespace framewell
