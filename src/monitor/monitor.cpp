#include <framewell/monitor.hpp>

#include "core/fail.hpp"
#include "monitor/gpu_processes.hpp"
#include "monitor/gpu_status.hpp"
#include "monitor/process_table.hpp"

namespace framewell {

std::string_view to_string(Slowdown reason) noexcept {
  switch (reason) {
    case Slowdown::power_cap:
      return "power_cap";
    case Slowdown::power_brake:
      return "power_brake";
    case Slowdown::temperature:
      return "temperature";
    case Slowdown::hardware:
      return "hardware";
    case Slowdown::clock_setting:
      return "clock_setting";
    case Slowdown::sync_boost:
      return "sync_boost";
  }
  return "unknown";
}

class Monitor::Impl {
 public:
  Snapshot snapshot() const {
    Snapshot snapshot{.time = std::chrono::system_clock::now(), .driver = nvml_.driver()};
    unsigned count = 0;
    const nvmlReturn_t status = FRAMEWELL_NVML(nvml_, nvmlDeviceGetCount_v2, &count);
    if (status != NVML_SUCCESS) {
      fail(ErrorCode::device_unavailable, "the NVIDIA driver does not count its GPUs: {}",
           nvml_.explain(status));
    }
    for (unsigned index = 0; index < count; ++index) {
      snapshot.gpus.push_back(read_gpu(index));
      snapshot.gpus.back().index = static_cast<int>(index);
    }
    return snapshot;
  }

 private:
  GpuStatus read_gpu(unsigned index) const {
    nvmlDevice_t gpu = nullptr;
    const nvmlReturn_t opened = FRAMEWELL_NVML(nvml_, nvmlDeviceGetHandleByIndex_v2, index, &gpu);
    if (opened != NVML_SUCCESS) return {.fault = nvml_.explain(opened)};

    GpuStatus status = monitor::read_status(nvml_, gpu);
    status.processes = read_processes(gpu);
    if (!status.mig) {
      if (status.processes) monitor::add_use(nvml_, gpu, *status.processes);
      return status;
    }
    // Only a privileged user may ask the whole GPU, but anyone may ask an instance of theirs.
    const bool ask_instances = !status.processes;
    for (nvmlDevice_t instance : monitor::find_instances(nvml_, gpu)) {
      status.instances.push_back(monitor::read_instance(nvml_, instance));
      const auto processes = ask_instances ? read_processes(instance) : std::nullopt;
      if (!processes) continue;
      auto& all = status.processes ? *status.processes : status.processes.emplace();
      all.insert(all.end(), processes->begin(), processes->end());
      std::ranges::sort(all, {}, &GpuProcess::id);
    }
    return status;
  }

  std::optional<std::vector<GpuProcess>> read_processes(nvmlDevice_t device) const {
    const auto list = [&] { return monitor::list_processes(nvml_, device); };
    auto processes = list();
    if (!processes) return processes;
    table_.mark_local(*processes, list);
    for (GpuProcess& process : *processes) table_.describe(process);
    return processes;
  }

  monitor::Nvml nvml_;
  monitor::ProcessTable table_;
};

Monitor::Monitor() : impl_(std::make_unique<Impl>()) {}
Monitor::Monitor(Monitor&&) noexcept = default;
Monitor& Monitor::operator=(Monitor&&) noexcept = default;
Monitor::~Monitor() = default;

Snapshot Monitor::snapshot() const {
  if (!impl_) fail(ErrorCode::invalid_argument, "this monitor has been moved from");
  return impl_->snapshot();
}

}  // namespace framewell
