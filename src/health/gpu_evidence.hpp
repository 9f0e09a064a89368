#pragma once

#include "health/findings.hpp"
#include "health/gauges.hpp"

namespace framewell::health {

/// Adds the device's loss, if it is lost, and NVML's figures to its slowdowns and stalls.
void look_at_device(const DeviceHealth& device, Gauges& gauges, Findings& findings);

}  // namespace framewell::health
