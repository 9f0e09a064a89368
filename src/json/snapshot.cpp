#include <framewell/json.hpp>

#include "text/json.hpp"

namespace framewell {
namespace {

Json gpu_memory_json(const GpuMemory& memory) {
  return Json::object({{"total_bytes", memory.total},
                       {"reserved_bytes", memory.reserved},
                       {"used_bytes", memory.used},
                       {"free_bytes", memory.free}});
}

Json use_json(const GpuUse& use) {
  return Json::object({{"cores", use.cores},
                       {"memory", use.memory},
                       {"decoder", use.decoder},
                       {"encoder", use.encoder}});
}

Json process_json(const GpuProcess& process) {
  return Json::object(
      {{"id", process.id},
       {"local", process.local},
       {"user", process.user},
       {"command", process.command ? Json::array(*process.command, without_passwords) : Json()},
       {"container", process.container},
       {"compute", process.compute},
       {"graphics", process.graphics},
       {"mig_instance", process.mig_instance},
       {"memory_bytes", process.memory},
       {"use_percent", use_json(process.use)}});
}

Json instance_json(const MigInstance& instance) {
  return Json::object({{"id", instance.id},
                       {"name", instance.name},
                       {"uuid", instance.uuid},
                       {"memory", gpu_memory_json(instance.memory)}});
}

Json gpu_json(const GpuStatus& gpu) {
  const auto name = [](Slowdown reason) { return to_string(reason); };
  return Json::object(
      {{"index", gpu.index},
       {"name", gpu.name},
       {"uuid", gpu.uuid},
       {"fault", Json::unless_empty(gpu.fault)},
       {"memory", gpu_memory_json(gpu.memory)},
       {"use_percent", use_json(gpu.use)},
       {"celsius", gpu.celsius},
       {"watts", gpu.watts},
       {"watts_limit", gpu.watts_limit},
       {"core_megahertz", gpu.core_megahertz},
       {"memory_megahertz", gpu.memory_megahertz},
       {"slowdowns", gpu.slowdowns ? Json::array(*gpu.slowdowns, name) : Json()},
       {"mig", gpu.mig},
       {"instances", Json::array(gpu.instances, instance_json)},
       {"processes", gpu.processes ? Json::array(*gpu.processes, process_json) : Json()}});
}

}  // namespace

std::string to_json(const Snapshot& snapshot) {
  const std::chrono::duration<double> time = snapshot.time.time_since_epoch();
  return Json::object({{"time", Json::rounded(time.count(), 3)},
                       {"driver", snapshot.driver},
                       {"gpus", Json::array(snapshot.gpus, gpu_json)}})
      .text();
}

}  // namespace framewell
