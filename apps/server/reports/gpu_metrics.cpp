#include <algorithm>
#include <string>

#include "server/reports/metrics.hpp"

namespace framewell::server {
namespace {

/// As CUDA has it, which does not tell a GPU from an instance.
std::string bare_uuid(const std::optional<std::string>& uuid) {
  const std::string text = uuid.value_or("");
  return text.starts_with("GPU-") || text.starts_with("MIG-") ? text.substr(4) : text;
}

std::string number_label(std::optional<int> number) {
  return number ? std::to_string(*number) : "";
}

/// A GPU that has failed has only its index.
Labels gpu_labels(const GpuStatus& gpu) {
  return {{"index", std::to_string(gpu.index)}, {"uuid", bare_uuid(gpu.uuid)}};
}

std::optional<double> in_hertz(std::optional<int> megahertz) {
  return megahertz ? std::optional(*megahertz * 1e6) : std::nullopt;
}

void add_use(Family& family, const Labels& labels, const GpuUse& use) {
  const auto add = [&](std::string_view part, std::optional<int> percent) {
    if (percent) family.add(labels.with("part", part), *percent / 100.0);
  };
  add("cores", use.cores);
  add("memory", use.memory);
  add("decoder", use.decoder);
  add("encoder", use.encoder);
}

void add_memory(Family& family, const Labels& labels, const GpuMemory& memory) {
  family.add(labels.with("state", "used"), memory.used);
  family.add(labels.with("state", "free"), memory.free);
  family.add(labels.with("state", "reserved"), memory.reserved);
}

void write_instances(Exposition& out, const Snapshot& snapshot) {
  Family& info = out.gauge("framewell_mig_info", "A MIG instance, and the GPU that it is part of.");
  Family& memory = out.gauge("framewell_mig_memory_bytes", "The instance's memory.");
  for (const GpuStatus& gpu : snapshot.gpus) {
    for (const MigInstance& instance : gpu.instances) {
      const Labels labels{{"index", std::to_string(gpu.index)},
                          {"mig_instance", number_label(instance.id)},
                          {"uuid", bare_uuid(instance.uuid)}};
      info.add(labels.with("name", instance.name.value_or("")), 1);
      add_memory(memory, labels, instance.memory);
    }
  }
}

}  // namespace

void write_gpus(Exposition& out, const Snapshot& snapshot) {
  Family& up = out.gauge("framewell_gpu_up", "1 if the driver can read the GPU.");
  Family& info = out.gauge("framewell_gpu_info", "The GPU's name, and its driver's version.");
  Family& capacity = out.gauge("framewell_gpu_memory_capacity_bytes", "All of the GPU's memory.");
  Family& memory = out.gauge("framewell_gpu_memory_bytes", "The GPU's memory, of all processes.");
  Family& use =
      out.gauge("framewell_gpu_use_ratio", "How much of the last moment a part was busy.");
  Family& heat = out.gauge("framewell_gpu_temperature_celsius", "The GPU's temperature.");
  Family& power = out.gauge("framewell_gpu_power_watts", "What the GPU draws.");
  Family& limit = out.gauge("framewell_gpu_power_limit_watts", "The most that it may draw.");
  Family& clocks = out.gauge("framewell_gpu_clock_hertz", "The GPU's clocks.");
  Family& slowdowns = out.gauge("framewell_gpu_slowdown", "1 if this holds the clocks down.");
  for (const GpuStatus& gpu : snapshot.gpus) {
    const Labels labels = gpu_labels(gpu);
    up.add(labels, gpu.fault.empty());
    info.add(
        labels.with("name", gpu.name.value_or("")).with("driver", snapshot.driver.value_or("")), 1);
    capacity.add(labels, gpu.memory.total);
    add_memory(memory, labels, gpu.memory);
    add_use(use, labels, gpu.use);
    heat.add(labels, gpu.celsius);
    power.add(labels, gpu.watts);
    limit.add(labels, gpu.watts_limit);
    clocks.add(labels.with("part", "cores"), in_hertz(gpu.core_megahertz));
    clocks.add(labels.with("part", "memory"), in_hertz(gpu.memory_megahertz));
    if (!gpu.slowdowns) continue;
    for (const Slowdown reason : every<Slowdown>()) {
      slowdowns.add(labels.with("reason", to_string(reason)),
                    std::ranges::count(*gpu.slowdowns, reason));
    }
  }
  write_instances(out, snapshot);
}

void write_gpu_processes(Exposition& out, const Snapshot& snapshot) {
  Family& counts = out.gauge("framewell_gpu_processes", "Processes that the driver lists.");
  Family& info = out.gauge("framewell_gpu_process_info", "Whose the process is, where known.");
  Family& memory = out.gauge("framewell_gpu_process_memory_bytes", "The process's GPU memory.");
  Family& use = out.gauge("framewell_gpu_process_use_ratio", "Its share of a part's last moment.");
  for (const GpuStatus& gpu : snapshot.gpus) {
    if (!gpu.processes) continue;
    counts.add(gpu_labels(gpu), gpu.processes->size());
    for (const GpuProcess& process : *gpu.processes) {
      const Labels labels = gpu_labels(gpu)
                                .with("mig_instance", number_label(process.mig_instance))
                                .with("pid", std::to_string(process.id));
      info.add(labels.with("program", process.command ? process.command->at(0) : "")
                   .with("user", process.user.value_or(""))
                   .with("container_id", process.container.value_or("")),
               1);
      memory.add(labels, process.memory);
      add_use(use, labels, process.use);
    }
  }
}

}  // namespace framewell::server
