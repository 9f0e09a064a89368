#pragma once

#include <functional>

#include <framewell/monitor.hpp>

namespace framewell::server {

struct GpuSample {
  Snapshot snapshot;  ///< Of a process's command, it has only the program's name.
  double sample_ms = 0;
};

/// For one call at a time. The first that finds a driver starts NVML, which then stays started
/// while a copy of the function lives. The others throw as Monitor does.
std::function<GpuSample()> make_gpu_reader();

}  // namespace framewell::server
