#include "cli/monitor/formats.hpp"

#include <array>
#include <ctime>

#include "cli/monitor/figures.hpp"

namespace framewell::cli {
namespace {

Json memory_json(const GpuMemory& memory) {
  return Json::object({{"total_bytes", json_or_null(memory.total)},
                       {"reserved_bytes", json_or_null(memory.reserved)},
                       {"used_bytes", json_or_null(memory.used)},
                       {"free_bytes", json_or_null(memory.free)}});
}

Json use_json(const GpuUse& use) {
  return Json::object({{"cores", json_or_null(use.cores)},
                       {"memory", json_or_null(use.memory)},
                       {"decoder", json_or_null(use.decoder)},
                       {"encoder", json_or_null(use.encoder)}});
}

Json process_json(const GpuProcess& process) {
  return Json::object(
      {{"id", process.id},
       {"local", process.local},
       {"user", json_or_null(process.user)},
       {"command", process.command ? Json::array(redacted_command(*process.command)) : Json()},
       {"container", json_or_null(process.container)},
       {"compute", process.compute},
       {"graphics", process.graphics},
       {"mig_instance", json_or_null(process.mig_instance)},
       {"memory_bytes", json_or_null(process.memory)},
       {"use_percent", use_json(process.use)}});
}

Json instance_json(const MigInstance& instance) {
  return Json::object({{"id", json_or_null(instance.id)},
                       {"name", json_or_null(instance.name)},
                       {"uuid", json_or_null(instance.uuid)},
                       {"memory", memory_json(instance.memory)}});
}

Json gpu_json(const GpuStatus& gpu) {
  const auto name = [](Slowdown reason) { return to_string(reason); };
  return Json::object(
      {{"index", gpu.index},
       {"name", json_or_null(gpu.name)},
       {"uuid", json_or_null(gpu.uuid)},
       {"fault", gpu.fault.empty() ? Json() : Json(gpu.fault)},
       {"memory", memory_json(gpu.memory)},
       {"use_percent", use_json(gpu.use)},
       {"celsius", json_or_null(gpu.celsius)},
       {"watts", json_or_null(gpu.watts)},
       {"watts_limit", json_or_null(gpu.watts_limit)},
       {"core_megahertz", json_or_null(gpu.core_megahertz)},
       {"memory_megahertz", json_or_null(gpu.memory_megahertz)},
       {"slowdowns", gpu.slowdowns ? Json::array(*gpu.slowdowns, name) : Json()},
       {"mig", gpu.mig},
       {"instances", Json::array(gpu.instances, instance_json)},
       {"processes", gpu.processes ? Json::array(*gpu.processes, process_json) : Json()}});
}

constexpr const char* missing = "[N/A]";

std::string text_cell(const std::optional<std::string>& value) {
  if (!value) return missing;
  std::string text = printable(*value);
  // A spreadsheet would run it as a formula.
  if (const auto first = text.find_first_not_of(' ');
      first != std::string::npos && text.find_first_of("=+-@") == first) {
    text.insert(0, 1, '\'');
  }
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string number_cell(std::optional<int> value) {
  return value ? std::to_string(*value) : missing;
}

std::string watts_cell(std::optional<double> watts) {
  return watts ? fmt::format("{:.2f}", *watts) : missing;
}

/// Rounded up, as nvidia-smi does.
std::string mebibytes_cell(std::optional<std::int64_t> bytes) {
  return bytes ? std::to_string((*bytes + (1 << 20) - 1) >> 20) : missing;
}

std::string time_cell(std::chrono::system_clock::time_point time) {
  const std::time_t whole = std::chrono::system_clock::to_time_t(time);
  std::tm local{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y/%m/%d %H:%M:%S", localtime_r(&whole, &local));
  return fmt::format("{}.{:03}", text.data(),
                     time.time_since_epoch() / std::chrono::milliseconds(1) % 1000);
}

std::string row(std::initializer_list<std::string> cells) {
  std::string text;
  for (const std::string& cell : cells) text += cell + ',';
  text.back() = '\n';
  return text;
}

}  // namespace

Json snapshot_json(const Snapshot& snapshot) {
  const std::chrono::duration<double> time = snapshot.time.time_since_epoch();
  return Json::object({{"time", Json::rounded(time.count(), 3)},
                       {"driver", json_or_null(snapshot.driver)},
                       {"gpus", Json::array(snapshot.gpus, gpu_json)}});
}

std::string gpus_csv(const Snapshot& snapshot, bool with_header) {
  std::string text =
      !with_header
          ? ""
          : "timestamp,index,name,uuid,driver_version,memory.total [MiB],memory.reserved [MiB],"
            "memory.used [MiB],memory.free [MiB],utilization.gpu [%],utilization.memory [%],"
            "utilization.decoder [%],utilization.encoder [%],temperature.gpu,power.draw [W],"
            "enforced.power.limit [W],clocks.current.sm [MHz],clocks.current.memory [MHz]\n";
  for (const GpuStatus& gpu : snapshot.gpus) {
    text += row({time_cell(snapshot.time), number_cell(gpu.index), text_cell(gpu.name),
                 text_cell(gpu.uuid), text_cell(snapshot.driver), mebibytes_cell(gpu.memory.total),
                 mebibytes_cell(gpu.memory.reserved), mebibytes_cell(gpu.memory.used),
                 mebibytes_cell(gpu.memory.free), number_cell(gpu.use.cores),
                 number_cell(gpu.use.memory), number_cell(gpu.use.decoder),
                 number_cell(gpu.use.encoder), number_cell(gpu.celsius), watts_cell(gpu.watts),
                 watts_cell(gpu.watts_limit), number_cell(gpu.core_megahertz),
                 number_cell(gpu.memory_megahertz)});
  }
  return text;
}

std::string processes_csv(const Snapshot& snapshot, bool with_header) {
  std::string text =
      with_header ? "timestamp,gpu_uuid,pid,process_name,used_gpu_memory [MiB]\n" : "";
  for (const GpuStatus& gpu : snapshot.gpus) {
    if (!gpu.processes) continue;
    for (const GpuProcess& process : *gpu.processes) {
      text +=
          row({time_cell(snapshot.time), text_cell(gpu.uuid), std::to_string(process.id),
               process.command ? text_cell(redacted_command(*process.command).front()) : missing,
               mebibytes_cell(process.memory)});
    }
  }
  return text;
}

}  // namespace framewell::cli
