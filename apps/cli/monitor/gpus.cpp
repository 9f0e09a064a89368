#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include <framewell/json.hpp>

#include "cli/io/text.hpp"
#include "cli/monitor/commands.hpp"
#include "cli/monitor/figures.hpp"
#include "cli/monitor/formats.hpp"
#include "cli/monitor/room.hpp"
#include "cli/monitor/signals.hpp"
#include "cli/monitor/terminal.hpp"
#include "text/json.hpp"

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
    return Json::verbatim(to_json(snapshot))
        .add("sample_ms", Json::rounded(taken.count() * 1000, 3))
        .line();
  }
  if (options.csv) return (options.processes ? processes_csv : gpus_csv)(snapshot, first);
  return (first ? "" : "\n") + table_text(snapshot, on_terminal);
}

void print_room(const Monitor& monitor, const GpusOptions& options, std::int64_t need,
                Console& console) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  const std::string lack =
      fmt::format("no GPU{} has {} free",
                  visible != nullptr ? fmt::format(" in CUDA_VISIBLE_DEVICES='{}'", visible) : "",
                  bytes_text(need));
  for (auto due = Signals::Clock::now(), start = due;;) {
    const std::vector<Room> rooms = visible_rooms(monitor.snapshot());
    if (rooms.empty()) {
      fail(ErrorCode::out_of_memory, "{}; there is none, or none that gives a figure", lack);
    }
    const Room best = std::ranges::max(rooms, {}, &Room::free);
    if (best.free >= need) {
      Output().write(options.json
                         ? Json::object({{"uuid", best.uuid}, {"free_bytes", best.free}}).line()
                         : printable(best.uuid) + '\n');
      return;
    }
    const std::int64_t capacity = std::ranges::max(rooms, {}, &Room::capacity).capacity;
    if (capacity < need) {
      fail(ErrorCode::out_of_memory, "{}; the largest has {} even when it is empty", lack,
           bytes_text(capacity));
    }
    const std::string now = fmt::format("{}; the most is {}", lack, bytes_text(best.free));
    if (!options.watch) fail(ErrorCode::out_of_memory, "{}", now);
    if (due == start) console.log(LogLevel::warning, "waiting, as " + now);
    due = next_turn(due, options.interval);
    std::this_thread::sleep_until(due);
  }
}

/// A failed write would tell too late, and never while there is no process to list.
bool reader_stays_until(Signals::Clock::time_point due) {
  pollfd output{.fd = STDOUT_FILENO};
  return poll(&output, 1, milliseconds_until(due)) <= 0;
}

}  // namespace

ExitStatus gpus_command(const GpusOptions& options, Console& console) {
  if (options.csv && (options.json || options.need)) {
    refuse("--csv does not go with {}", options.json ? "--json" : "--need");
  }
  if (options.processes && !options.csv) refuse("--processes goes with --csv");
  const Monitor monitor;
  if (options.need) {
    print_room(monitor, options, *options.need, console);
    return ExitStatus::done;
  }
  Output output;
  for (auto due = Signals::Clock::now(), start = due;;) {
    const bool read =
        output.write(report_text(monitor, options, due == start, output.is_terminal()));
    due = next_turn(due, options.interval);
    if (!options.watch || !read || !reader_stays_until(due)) return ExitStatus::done;
  }
}

}  // namespace framewell::cli
