#pragma once

#include <framewell/monitor.hpp>

#include "monitor/nvml.hpp"

namespace framewell::monitor {

/// What the driver knows of the processes on a GPU or MIG instance, less their use. In order of id.
std::optional<std::vector<GpuProcess>> list_processes(const Nvml& nvml, nvmlDevice_t device);

/// Fills in how busy each has lately kept the GPU.
void add_use(const Nvml& nvml, nvmlDevice_t gpu, std::vector<GpuProcess>& processes);

}  // namespace framewell::monitor
