#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <framewell/monitor.hpp>

namespace framewell::monitor {

/// NVML's view of a GPU that this process computes on. Safe from any thread.
class GpuProbe {
 public:
  /// `uuid` is CUDA's, as 8-4-4-4-12 digits: CUDA's ordinals are not NVML's indices. Throws
  /// ErrorCode::device_unavailable.
  explicit GpuProbe(const std::string& uuid);
  ~GpuProbe();

  /// The GPU memory of this process: 0 if it is not listed, and nothing if NVML gives no figure.
  std::optional<std::int64_t> own_bytes() const;
  /// Its clocks, temperature and the like; not its processes.
  GpuStatus status() const;
  /// The CPUs that are nearest to the GPU. Empty if NVML does not say.
  std::vector<int> near_cpus() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace framewell::monitor
