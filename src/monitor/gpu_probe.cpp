#include "monitor/gpu_probe.hpp"

#include <unistd.h>

#include <array>
#include <climits>

#include "core/fail.hpp"
#include "monitor/gpu_processes.hpp"
#include "monitor/gpu_status.hpp"
#include "monitor/process_table.hpp"

namespace framewell::monitor {

struct GpuProbe::State {
  Nvml nvml;
  ProcessTable table;
  nvmlDevice_t device = nullptr;  ///< The GPU, or an instance of it.
  nvmlDevice_t gpu = nullptr;
};

GpuProbe::GpuProbe(const std::string& uuid) : state_(std::make_unique<State>()) {
  const Nvml& nvml = state_->nvml;
  const auto find = [&](const std::string& name) {
    return FRAMEWELL_NVML(nvml, nvmlDeviceGetHandleByUUID, name.c_str(), &state_->device);
  };
  if (const nvmlReturn_t status = find("GPU-" + uuid); status == NVML_SUCCESS) {
    state_->gpu = state_->device;
  } else if (find("MIG-" + uuid) == NVML_SUCCESS) {
    FRAMEWELL_NVML(nvml, nvmlDeviceGetDeviceHandleFromMigDeviceHandle, state_->device,
                   &state_->gpu);
  } else {
    fail(ErrorCode::device_unavailable, "NVML does not find GPU-{}: {}", uuid,
         nvml.explain(status));
  }
}

GpuProbe::~GpuProbe() = default;

std::optional<std::int64_t> GpuProbe::own_bytes() const {
  const auto list = [this] { return list_processes(state_->nvml, state_->device); };
  auto processes = list();
  if (!processes) return std::nullopt;
  const auto own = std::ranges::find(*processes, getpid(), &GpuProcess::id);
  if (own == processes->end()) return 0;
  state_->table.mark_local(*processes, list);
  return own->local ? own->memory : std::nullopt;
}

GpuStatus GpuProbe::status() const { return read_status(state_->nvml, state_->gpu); }

std::vector<int> GpuProbe::near_cpus() const {
  constexpr int word_bits = sizeof(unsigned long) * CHAR_BIT;
  constexpr int most_cpus = 1024;
  std::array<unsigned long, most_cpus / word_bits> mask{};
  std::vector<int> cpus;
  if (FRAMEWELL_NVML(state_->nvml, nvmlDeviceGetCpuAffinity, state_->gpu, mask.size(),
                     mask.data()) != NVML_SUCCESS) {
    return cpus;
  }
  for (int cpu = 0; cpu < most_cpus; ++cpu) {
    if ((mask[cpu / word_bits] >> cpu % word_bits & 1) != 0) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace framewell::monitor
