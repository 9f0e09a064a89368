#include "monitor/gpu_processes.hpp"

#include <climits>
#include <cstdio>
#include <map>

namespace framewell::monitor {
namespace {

/// By id and MIG instance.
using Found = std::map<std::pair<unsigned, std::optional<int>>, GpuProcess>;

/// Drivers from 535.43 until 535.98 give this in the third version, though no header has it now.
struct WideRecord : nvmlProcessInfo_v2_t {
  unsigned long long protected_memory;
};

bool has_wide_records(const Nvml& nvml) {
  int minor = 0;
  return std::sscanf(nvml.driver().value_or("").c_str(), "535.%4d", &minor) == 1 && minor < 98;
}

template <typename Record>
nvmlReturn_t add_records(const Nvml& nvml, nvmlDevice_t device, const std::string& function,
                         bool GpuProcess::*kind, Found& found) {
  std::vector<Record> records;
  const nvmlReturn_t status = read_list(records, 64, [&](Record* to, unsigned* count) {
    return nvml.call<nvmlReturn_t(nvmlDevice_t, unsigned*, Record*)>(function.c_str(), device,
                                                                     count, to);
  });
  for (const Record& record : records) {
    std::optional<int> instance;
    if constexpr (std::is_base_of_v<nvmlProcessInfo_v2_t, Record>) {
      if (record.gpuInstanceId <= INT_MAX) instance = record.gpuInstanceId;
    }
    GpuProcess& process = found[{record.pid, instance}];
    process.id = record.pid;
    process.mig_instance = instance;
    process.*kind = true;
    // Each list gives all of a process's memory, so one that is in two has no more for that.
    process.memory = std::max(process.memory, byte_count(record.usedGpuMemory));
  }
  return status;
}

/// By the newest version of the call that the driver has, each with its own size of record.
bool add_list(const Nvml& nvml, nvmlDevice_t device, const std::string& list,
              bool GpuProcess::*kind, Found& found) {
  const std::string name = "nvmlDeviceGet" + list + "RunningProcesses";
  nvmlReturn_t status =
      has_wide_records(nvml)
          ? add_records<WideRecord>(nvml, device, name + "_v3", kind, found)
          : add_records<nvmlProcessInfo_v2_t>(nvml, device, name + "_v3", kind, found);
  if (status == NVML_ERROR_FUNCTION_NOT_FOUND) {
    status = add_records<nvmlProcessInfo_v2_t>(nvml, device, name + "_v2", kind, found);
  }
  if (status == NVML_ERROR_FUNCTION_NOT_FOUND) {
    status = add_records<nvmlProcessInfo_v1_t>(nvml, device, name, kind, found);
  }
  return status == NVML_SUCCESS;
}

}  // namespace

std::optional<std::vector<GpuProcess>> list_processes(const Nvml& nvml, nvmlDevice_t device) {
  Found found;
  const bool listed = add_list(nvml, device, "Compute", &GpuProcess::compute, found);
  add_list(nvml, device, "MPSCompute", &GpuProcess::compute, found);
  add_list(nvml, device, "Graphics", &GpuProcess::graphics, found);
  if (!listed && found.empty()) return std::nullopt;
  std::vector<GpuProcess> processes;
  processes.reserve(found.size());
  for (auto& entry : found) processes.push_back(std::move(entry.second));
  return processes;
}

void add_use(const Nvml& nvml, nvmlDevice_t gpu, std::vector<GpuProcess>& processes) {
  if (processes.empty()) return;
  using namespace std::chrono;
  // The driver's sampling period is a second at most.
  const unsigned long long since =
      duration_cast<microseconds>(system_clock::now().time_since_epoch() - 1500ms).count();
  // The call takes over a millisecond, so the first has room for all that the driver keeps.
  std::vector<nvmlProcessUtilizationSample_t> samples;
  const nvmlReturn_t status = read_list(samples, 1024, [&](auto* to, unsigned* count) {
    return FRAMEWELL_NVML(nvml, nvmlDeviceGetProcessUtilization, gpu, to, count, since);
  });
  // Idle processes have no sample, and "not found" means that all were idle.
  if (status != NVML_SUCCESS && status != NVML_ERROR_NOT_FOUND) return;
  std::map<std::int64_t, nvmlProcessUtilizationSample_t> latest;
  for (const auto& sample : samples) {
    if (sample.timeStamp >= latest[sample.pid].timeStamp) latest[sample.pid] = sample;
  }
  for (GpuProcess& process : processes) {
    const nvmlProcessUtilizationSample_t& sample = latest[process.id];
    process.use = {.cores = percentage(sample.smUtil),
                   .memory = percentage(sample.memUtil),
                   .decoder = percentage(sample.decUtil),
                   .encoder = percentage(sample.encUtil)};
  }
}

}  // namespace framewell::monitor
