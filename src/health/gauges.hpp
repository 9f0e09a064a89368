#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <framewell/health.hpp>

namespace framewell::health {

enum class Resource { gpu_memory, host_memory, threads, open_files };

/// How much of a resource this process holds. Memory is in bytes.
struct Holding {
  Resource resource = Resource::host_memory;
  int gpu = Location::host;
  double amount = 0;
};

/// Figures from outside the runtime. What cannot be read is left out.
class Gauges {
 public:
  virtual ~Gauges() = default;

  virtual std::vector<Holding> holdings(const std::vector<DeviceHealth>& devices) = 0;
  virtual std::optional<GpuStatus> status(const DeviceHealth& device) = 0;
};

/// Linux's and NVML's. NVML is started only for a device that has a UUID.
std::unique_ptr<Gauges> make_system_gauges();

}  // namespace framewell::health
