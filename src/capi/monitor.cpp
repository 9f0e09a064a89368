#include <framewell/json.hpp>

#include "capi/handles.hpp"
#include "capi/mailbox.hpp"
#include "text/escape.hpp"

namespace framewell::capi {
namespace {

using SnapshotObject = Held<Kind::snapshot, Snapshot>;

struct MonitorObject : Object {
  static constexpr Kind kind = Kind::monitor;

  explicit MonitorObject(std::chrono::milliseconds interval) {
    if (interval.count() == 0) return;
    sampler.emplace([this](const Snapshot& snapshot) { samples.post(snapshot); },
                    SamplerOptions{interval});
  }

  void interrupt() override { samples.close(); }

  const Monitor monitor;
  Mailbox<Snapshot> samples{64};
  std::optional<Sampler> sampler;
};

fw_gpu c_gpu(const GpuStatus& status) {
  fw_gpu gpu{.total_bytes = status.memory.total.value_or(-1),
             .reserved_bytes = status.memory.reserved.value_or(-1),
             .used_bytes = status.memory.used.value_or(-1),
             .free_bytes = status.memory.free.value_or(-1),
             .watts = status.watts.value_or(-1),
             .index = status.index,
             .cores_percent = status.use.cores.value_or(-1),
             .memory_percent = status.use.memory.value_or(-1),
             .decoder_percent = status.use.decoder.value_or(-1),
             .encoder_percent = status.use.encoder.value_or(-1),
             .celsius = status.celsius.value_or(-1),
             .processes = status.processes ? std::ssize(*status.processes) : -1};
  fill_text(gpu.name, printable(status.name.value_or("")));
  fill_text(gpu.uuid, printable(status.uuid.value_or("")));
  fill_text(gpu.fault, printable(status.fault));
  return gpu;
}

fw_process c_process(const GpuProcess& status, int gpu) {
  fw_process process{.id = status.id,
                     .memory_bytes = status.memory.value_or(-1),
                     .gpu = gpu,
                     .cores_percent = status.use.cores.value_or(-1)};
  std::string command;
  for (const std::string& word : status.command.value_or(std::vector<std::string>())) {
    command += (command.empty() ? "" : " ") + without_passwords(word);
  }
  fill_text(process.user, printable(status.user.value_or("")));
  fill_text(process.command, printable(command));
  return process;
}

}  // namespace
}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_monitor_open(const fw_monitor_options* options, fw_monitor* monitor, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(monitor, "monitor");
    const std::chrono::milliseconds interval(options_of(options).interval_ms);
    made = add_handle(0, Kind::monitor, std::make_unique<MonitorObject>(interval));
  });
}

fw_status fw_monitor_snapshot(fw_monitor monitor, fw_snapshot* snapshot, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(snapshot, "snapshot");
    const Use<MonitorObject> held(monitor);
    made = adopt(held, std::make_unique<SnapshotObject>(held->monitor.snapshot()));
  });
}

fw_status fw_monitor_poll(fw_monitor monitor, int64_t timeout_ms, fw_snapshot* snapshot,
                          int64_t* dropped, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(snapshot, "snapshot");
    const Use<MonitorObject> held(monitor);
    if (!held->sampler) refuse(FW_INVALID_ARGUMENT, "the monitor was opened with no interval");
    return held->samples.poll(deadline_after(timeout_ms), dropped, [&](const Snapshot& sample) {
      made = adopt(held, std::make_unique<SnapshotObject>(sample));
    });
  });
}

fw_status fw_snapshot_json(fw_snapshot snapshot, char* json, int64_t capacity, int64_t* needed,
                           fw_error* error) {
  return guarded(error, [&] {
    Room(json, capacity, needed, "json").give_text(to_json(Use<SnapshotObject>(snapshot)->value));
  });
}

fw_status fw_snapshot_gpus(fw_snapshot snapshot, fw_gpu* gpus, int64_t capacity, int64_t* needed,
                           fw_error* error) {
  return guarded(error, [&] {
    const Room room(gpus, capacity, needed, "gpus");
    const Structs theirs(gpus, capacity, "gpus");
    const Use<SnapshotObject> held(snapshot);
    room.need(std::ssize(held->value.gpus));
    for (std::int64_t i = 0; const GpuStatus& gpu : held->value.gpus) theirs.write(c_gpu(gpu), i++);
  });
}

fw_status fw_snapshot_processes(fw_snapshot snapshot, fw_process* processes, int64_t capacity,
                                int64_t* needed, fw_error* error) {
  return guarded(error, [&] {
    const Room room(processes, capacity, needed, "processes");
    const Structs theirs(processes, capacity, "processes");
    const Use<SnapshotObject> held(snapshot);
    std::vector<fw_process> all;
    for (const GpuStatus& gpu : held->value.gpus) {
      if (!gpu.processes) continue;
      for (const GpuProcess& process : *gpu.processes) all.push_back(c_process(process, gpu.index));
    }
    room.need(std::ssize(all));
    for (std::int64_t i = 0; const fw_process& process : all) theirs.write(process, i++);
  });
}
