#include "cli/monitor/formats.hpp"

#include <array>
#include <ctime>

#include <fmt/core.h>

#include "cli/io/text.hpp"
#include "cli/monitor/figures.hpp"

namespace framewell::cli {
namespace {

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
