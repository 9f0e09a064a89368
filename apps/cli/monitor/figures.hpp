#pragma once

#include <framewell/monitor.hpp>

#include "cli/monitor/line.hpp"

/// The monitor's figures as people read them. What is not available is "n/a".
namespace framewell::cli {

std::string amount_text(std::optional<std::int64_t> bytes);
std::string percent_text(std::optional<int> percent);
/// As "45 s", "12 min" or "3.5 h".
std::string duration_text(double seconds);
/// As "+1.5 MiB/min".
std::string rate_text(double bytes_per_second);

/// The words less their URLs' passwords, not yet escaped.
std::vector<std::string> redacted_command(const std::vector<std::string>& words);
/// The same on one printable line.
std::string command_text(const std::vector<std::string>& words);

/// A GPU's name and condition, and then its memory and each instance's, with bars.
std::vector<Line> gpu_lines(const GpuStatus& gpu, int columns);
/// The same on one line.
Line brief_gpu_line(const GpuStatus& gpu, int columns);
/// The container, if any, and the command.
void add_identity(Line& line, const GpuProcess& process);

}  // namespace framewell::cli
