#include <algorithm>
#include <ctime>
#include <system_error>

#include <framewell/monitor.hpp>

#include "cli/io/output.hpp"
#include "cli/monitor/commands.hpp"
#include "cli/monitor/family.hpp"
#include "cli/monitor/signals.hpp"
#include "cli/monitor/watch_report.hpp"

namespace framewell::cli {
namespace {

using Bytes = std::optional<std::int64_t>;

/// Nothing where the family could be among processes that have no id here, or no figure.
Bytes held_by(const std::set<std::int64_t>& ids, const Snapshot& snapshot) {
  std::int64_t bytes = 0;
  bool hidden = false;
  for (const GpuStatus& gpu : snapshot.gpus) {
    hidden |= !gpu.processes && gpu.fault.empty();
    if (!gpu.processes) continue;
    for (const GpuProcess& process : *gpu.processes) {
      const bool ours = process.local && ids.contains(process.id);
      hidden |= !process.local || (ours && !process.memory);
      if (ours) bytes += process.memory.value_or(0);
    }
  }
  return hidden && bytes == 0 ? Bytes() : bytes;
}

Bytes used_on_all(const Snapshot& snapshot) {
  Bytes bytes;
  for (const GpuStatus& gpu : snapshot.gpus) {
    if (gpu.memory.used) bytes = bytes.value_or(0) + *gpu.memory.used;
  }
  return bytes;
}

std::string bytes_cell(Bytes bytes) { return bytes ? std::to_string(*bytes) : ""; }

/// Takes the samples. Once the command runs, nothing that fails here may end the watch.
class Recorder {
 public:
  Recorder(const WatchOptions& options, Console& console) : console_(console) {
    watched_.command = options.command;
    if (!options.csv.empty()) csv_.emplace(options.csv);
    if (!options.plot.empty()) plot_.emplace(options.plot);
    std::error_code ignored;
    if (std::filesystem::equivalent(options.csv, options.plot, ignored)) {
      refuse("--csv and --plot name the same file");
    }
    try {
      used_at_start_ = used_on_all(monitor_.emplace().snapshot());
    } catch (const Error& error) {
      give_up_gpus(error);
    }
  }

  void begin() { write(csv_, "seconds,processes,host_bytes,gpu_bytes,all_gpus_used_bytes\n"); }

  void sample(double seconds, const Family::Census& census) {
    // The command has just ended, and zeros would pass for its figures.
    if (census.host_bytes == 0 && !census.ids.empty()) return;
    Bytes own;
    Bytes used;
    try {
      if (monitor_) {
        const Snapshot snapshot = monitor_->snapshot();
        own = held_by(census.ids, snapshot);
        used = used_on_all(snapshot);
        unsure_ |= !own;
      }
    } catch (const Error& error) {
      give_up_gpus(error);
    }
    watched_.host.add(seconds, census.host_bytes);
    if (own) watched_.gpu.add(seconds, *own);
    if (used && used_at_start_)
      rise_.add(seconds, std::max<std::int64_t>(0, *used - *used_at_start_));
    write(csv_, fmt::format("{:.3f},{},{},{},{}\n", seconds, census.ids.size(), census.host_bytes,
                            bytes_cell(own), bytes_cell(used)));
  }

  const Watched& finish(Family::Ending ending, double seconds, const Family::Census& left) {
    watched_.ending = ending;
    watched_.still_running = left.ids;
    watched_.seconds = seconds;
    if (unsure_ && (watched_.gpu.empty() || watched_.gpu.peak().bytes == 0)) {
      watched_.gpu = rise_;
      watched_.whole_gpus = !rise_.empty();
    }
    monitor_.reset();
    write(csv_, "", true);
    if (plot_) write(plot_, watched_svg(watched_), true);
    return watched_;
  }

  bool failed() const noexcept { return failed_; }

 private:
  void give_up_gpus(const Error& error) {
    console_.log(LogLevel::warning, fmt::format("watching host memory alone: {}", error.what()));
    monitor_.reset();
  }

  void write(std::optional<Output>& file, std::string_view text, bool last = false) {
    try {
      if (file) file->write(text);
      if (file && last) file->close();
    } catch (const Error& error) {
      console_.log(LogLevel::error, error.what());
      file.reset();
      failed_ = true;
    }
  }

  Console& console_;
  std::optional<Output> csv_;
  std::optional<Output> plot_;
  std::optional<Monitor> monitor_;
  Bytes used_at_start_;
  Watched watched_;
  Series rise_;
  bool unsure_ = false;
  bool failed_ = false;
};

}  // namespace

ExitStatus watch_command(const WatchOptions& options, Console& console) {
  // Where the parent ignores this, Linux would discard the command's status.
  std::signal(SIGCHLD, SIG_DFL);
  const Signals signals{SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
  Recorder recorder(options, console);
  const auto start = Signals::Clock::now();
  const auto elapsed = [start] { return Seconds(Signals::Clock::now() - start).count(); };
  std::optional<Family> family;
  try {
    family.emplace(options.command, signals.inherited());
  } catch (const std::system_error& error) {
    console.log(LogLevel::error,
                fmt::format("cannot run {}: {}", options.command[0], error.what()));
    // As a shell does.
    return static_cast<ExitStatus>(error.code() == std::errc::no_such_file_or_directory ? 127
                                                                                        : 126);
  }
  recorder.begin();

  std::optional<Family::Ending> ending;
  for (auto due = start; !(ending = family->reap());) {
    if (const auto now = Signals::Clock::now(); now >= due) {
      const double seconds = elapsed();
      const std::clock_t before = std::clock();
      recorder.sample(seconds, family->census());
      // Summing the pages of a huge process holds it up, so that gets a tenth of the time at most.
      const Seconds cost(static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
      due = next_turn(due, std::max(options.interval, cost * 10));
    }
    const Signals::Wake wake = signals.wait(due);
    const bool has_had_it = wake.from_terminal && wake.signal != SIGHUP;
    if (wake.signal != 0 && wake.signal != SIGCHLD && !has_had_it) family->signal(wake.signal);
  }
  const Watched& watched = recorder.finish(*ending, elapsed(), family->census());
  console.print(options.json ? watched_json(watched).line() : watched_text(watched));
  if (ending->signal == SIGINT) {
    // A shell's loop stops at Ctrl-C only if its command dies of it.
    std::raise(SIGINT);
    pthread_sigmask(SIG_SETMASK, &signals.inherited(), nullptr);
  }
  const int status = ending->status;
  return status == 0 && recorder.failed() ? ExitStatus::failed : static_cast<ExitStatus>(status);
}

}  // namespace framewell::cli
