#pragma once

#include <framewell/monitor.hpp>

#include "monitor/nvml.hpp"

namespace framewell::monitor {

/// All but the GPU's index, its instances and its processes.
GpuStatus read_status(const Nvml& nvml, nvmlDevice_t gpu);

std::vector<nvmlDevice_t> find_instances(const Nvml& nvml, nvmlDevice_t gpu);
MigInstance read_instance(const Nvml& nvml, nvmlDevice_t instance);

}  // namespace framewell::monitor
