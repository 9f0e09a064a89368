#include <algorithm>
#include <cstdlib>
#include <thread>

#include "cli/monitor/commands.hpp"
#include "cli/monitor/figures.hpp"
#include "cli/monitor/formats.hpp"
#include "cli/monitor/room.hpp"
#include "cli/monitor/signals.hpp"
#include "cli/monitor/terminal.hpp"

namespace framewell::cli {
namespace {

void add_process_lines(std::vector<Line>& lines, const GpuStatus& gpu) {
  if (!gpu.fault.empty()) return;
  if (!gpu.processes || gpu.processes->empty()) {
    lines.emplace_back().add(gpu.processes ? "  no process in view" : "  processes: n/a",
                             Style::dim);
    return;
  }
  lines.emplace_back().add("      PID  USER          MEMORY  CORES  COMMAND", Style::dim);
  std::vector<GpuProcess> processes = *gpu.processes;
  std::ranges::stable_sort(processes, std::greater(), &GpuProcess::memory);
  for (const GpuProcess& process : processes) {
    Line& line = lines.emplace_back().right(std::to_string(process.id), 9).add("  ");
    line.left(printable(process.user.value_or("n/a")), 9).right(amount_text(process.memory), 11);
    add_identity(line.right(percent_text(process.use.cores), 7).add("  "), process);
  }
}

std::string table_text(const Snapshot& snapshot, bool on_terminal) {
  if (snapshot.gpus.empty()) return "The NVIDIA driver sees no GPU.\n";
  const int columns = on_terminal ? terminal_size().columns : 1 << 20;
  std::string text;
  for (const GpuStatus& gpu : snapshot.gpus) {
    std::vector<Line> lines = gpu_lines(gpu, columns);
    add_process_lines(lines, gpu);
    if (!text.empty()) text += '\n';
    for (const Line& line : lines) text += line.text(columns, on_terminal && wants_styles()) + '\n';
  }
  return text;
}

std::string report_text(const Monitor& monitor, const GpusOptions& options, bool first,
                        bool on_terminal) {
  const auto start = Signals::Clock::now();
  const Snapshot snapshot = monitor.snapshot();
  const Seconds taken = Signals::Clock::now() - start;
  if (options.json) {
    return snapshot_json(snapshot).add("sample_ms", Json::rounded(taken.count() * 1000, 3)).line();
  }
  if (options.csv) return (options.processes ? processes_csv : gpus_csv)(snapshot, first);
  return (first ? "" : "\n") + table_text(snapshot, on_terminal);
}

std::string lack_of_room(const std::optional<Room>& room, std::int64_t need) {
  const bool limited = std::getenv("CUDA_VISIBLE_DEVICES") != nullptr;
  return fmt::format("no GPU{} has {} free; {}", limited ? " in CUDA_VISIBLE_DEVICES" : "",
                     bytes_text(need),
                     room ? "the most is " + bytes_text(room->free) : "none gives a figure");
}

}  // namespace

ExitStatus gpus_command(const GpusOptions& options, Console& console) {
  if (options.csv && (options.json || options.need)) {
    refuse("--csv does not go with {}", options.json ? "--json" : "--need");
  }
  if (options.processes && !options.csv) refuse("--processes goes with --csv");
  const Monitor monitor;
  Output output;
  for (auto due = Signals::Clock::now(), start = due;;) {
    if (options.need) {
      const std::optional<Room> room = most_room(monitor.snapshot());
      if (room && room->free >= *options.need) {
        output.write(options.json
                         ? Json::object({{"uuid", room->uuid}, {"free_bytes", room->free}}).line()
                         : printable(room->uuid) + '\n');
        return ExitStatus::done;
      }
      const std::string lack = lack_of_room(room, *options.need);
      if (!options.watch || !room) fail(ErrorCode::out_of_memory, "{}", lack);
      if (due == start) console.log(LogLevel::warning, "waiting, as " + lack);
    } else if (!output.write(report_text(monitor, options, due == start, output.is_terminal())) ||
               !options.watch) {
      return ExitStatus::done;
    }
    due = next_turn(due, options.interval);
    std::this_thread::sleep_until(due);
  }
}

}  // namespace framewell::cli
