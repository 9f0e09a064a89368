#include <algorithm>
#include <string>

#include "server/reports/metrics.hpp"

namespace framewell::server {

std::string_view device_uuid(const Health& health, int gpu) {
  const auto found = std::ranges::find(health.devices, gpu, &DeviceHealth::gpu);
  return found == health.devices.end() ? std::string_view() : found->uuid;
}

void write_devices(Exposition& out, const Health& health) {
  Family& info = out.gauge("framewell_device_info", "A GPU that the server uses, or else the CPU.");
  Family& lost = out.gauge("framewell_device_lost", "1 once only a new process can use it.");
  Family& batches = out.gauge("framewell_device_batches_in_flight", "Batches that run on it now.");
  for (const DeviceHealth& device : health.devices) {
    const Labels labels{{"uuid", device.uuid}};
    const std::string ordinal = device.gpu == Location::host ? "" : std::to_string(device.gpu);
    info.add(labels.with("ordinal", ordinal).with("name", device.name), 1);
    lost.add(labels, !device.lost.empty());
    batches.add(labels, device.batches_in_flight);
  }
}

void write_alarms(Exposition& out, const Health& health) {
  Family& counts = out.gauge("framewell_alarms", "Health events that have not cleared.");
  for (const EventKind kind : every<EventKind>()) {
    counts.add({{"kind", to_string(kind)}},
               std::ranges::count(health.alarms, kind, &HealthEvent::kind));
  }
  Family& each = out.gauge("framewell_alarm_active", "1 for each of those, while it lasts.");
  for (const HealthEvent& alarm : health.alarms) {
    each.add({{"kind", to_string(alarm.kind)},
              {"subject", alarm.subject},
              {"uuid", device_uuid(health, alarm.gpu)}},
             1);
  }
}

void write_ledger(Exposition& out, const MemoryReport& ledger, const Health& health) {
  Family& accounts = out.gauge("framewell_ledger_bytes", "Buffers that Framewell has allocated.");
  for (const MemoryAccount& account : ledger.accounts) {
    accounts.add({{"owner", account.owner},
                  {"purpose", to_string(account.purpose)},
                  {"kind", to_string(account.kind)},
                  {"uuid", device_uuid(health, account.gpu)}},
                 account.use.bytes);
  }
  Family& peaks =
      out.gauge("framewell_ledger_peak_bytes", "The most that they have taken at once.");
  Family& allocations =
      out.counter("framewell_ledger_allocations_total", "Buffers ever allocated.");
  const auto add_total = [&](MemoryKind kind, const MemoryUse& use) {
    peaks.add({{"kind", to_string(kind)}}, use.peak_bytes);
    allocations.add({{"kind", to_string(kind)}}, use.allocations);
  };
  add_total(MemoryKind::host, ledger.host);
  add_total(MemoryKind::pinned, ledger.pinned);
  add_total(MemoryKind::gpu, ledger.gpu);
}

void write_own_memory(Exposition& out, std::span<const OwnMemory> gpus, const Health& health) {
  Family& on_gpu =
      out.gauge("framewell_own_gpu_memory_bytes",
                "The server's memory on a GPU. The parts add up to the driver's figure.");
  Family& pinned =
      out.gauge("framewell_own_pinned_memory_bytes", "The host memory that it pins for a GPU.");
  for (const OwnMemory& memory : gpus) {
    const Labels gpu{{"uuid", device_uuid(health, memory.gpu)}};
    on_gpu.add(gpu.with("part", "buffers"), memory.buffers);
    on_gpu.add(gpu.with("part", "idle"), memory.idle);
    on_gpu.add(gpu.with("part", "decoders"), memory.decoders);
    on_gpu.add(gpu.with("part", "context"), memory.context);
    on_gpu.add(gpu.with("part", "libraries"), memory.libraries);
    on_gpu.add(gpu.with("part", "unexplained"), memory.unexplained);
    pinned.add(gpu.with("part", "buffers"), memory.pinned);
    pinned.add(gpu.with("part", "idle"), memory.pinned_idle);
  }
}

}  // namespace framewell::server
