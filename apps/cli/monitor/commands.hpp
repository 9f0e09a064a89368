#pragma once

#include <chrono>

#include "cli/dispatch.hpp"

namespace framewell::cli {

using Seconds = std::chrono::duration<double>;

struct MonitorOptions {
  LogLevel log_level = LogLevel::warning;
  Seconds interval{1};
  bool json = false;
};

struct GpusOptions : MonitorOptions {
  bool csv = false;
  bool processes = false;
  bool watch = false;
  std::optional<std::int64_t> need;
};

struct TopOptions : MonitorOptions {};

struct WatchOptions : MonitorOptions {
  std::vector<std::string> command;
  std::filesystem::path csv;
  std::filesystem::path plot;
};

Usage usage_of(GpusOptions& options);
Usage usage_of(TopOptions& options);
Usage usage_of(WatchOptions& options);

ExitStatus gpus_command(const GpusOptions& options, Console& console);
ExitStatus top_command(const TopOptions& options, Console& console);
/// Returns the command's own status, which may be none of the named ones.
ExitStatus watch_command(const WatchOptions& options, Console& console);

std::vector<Command> monitor_commands();

}  // namespace framewell::cli
