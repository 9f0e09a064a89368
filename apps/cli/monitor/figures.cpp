#include "cli/monitor/figures.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <framewell/video.hpp>

#include "cli/io/text.hpp"

namespace framewell::cli {
namespace {

void add_bar(Line& line, const GpuMemory& memory, int width) {
  if (width < 4 || !memory.used || !memory.free || *memory.used + *memory.free == 0) return;
  const double share = static_cast<double>(*memory.used) / (*memory.used + *memory.free);
  const int full = static_cast<int>(std::ceil(share * width));
  const Style style = share > 0.9 ? Style::red : share > 0.7 ? Style::yellow : Style::green;
  line.add(repeated("█", full), style).add(repeated("░", width - full), Style::dim).add(" ");
}

/// After what the line holds, with the least needed figures last.
void add_memory(Line& line, const GpuMemory& memory, int columns) {
  const std::string free = amount_text(memory.free) + " free";
  std::string rest = fmt::format(", {} used", amount_text(memory.used));
  if (columns >= 60) rest += " of " + amount_text(memory.total);
  if (columns >= 96 && memory.reserved) rest += ", " + amount_text(memory.reserved) + " reserved";
  add_bar(line, memory,
          std::min(columns >= 96 ? 30 : 24, columns - line.width() - (columns >= 60 ? 48 : 33)));
  line.add(free, Style::bold).add(rest);
}

}  // namespace

std::string amount_text(std::optional<std::int64_t> bytes) {
  return bytes ? bytes_text(*bytes) : "n/a";
}

std::string percent_text(std::optional<int> percent) {
  return percent ? fmt::format("{}%", *percent) : "n/a";
}

std::string duration_text(double seconds) {
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 48 * 3600) return fmt::format("{:.1f} h", seconds / 3600);
  return fmt::format("{:.0f} days", seconds / 86'400);
}

std::string rate_text(double bytes_per_second) {
  return fmt::format("{}{}/min", bytes_per_second < 0 ? '-' : '+',
                     bytes_text(std::llround(std::abs(bytes_per_second) * 60)));
}

std::vector<std::string> redacted_command(const std::vector<std::string>& words) {
  std::vector<std::string> redacted(words.size());
  std::ranges::transform(words, redacted.begin(), without_passwords);
  return redacted;
}

std::string command_text(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : redacted_command(words)) text += (text.empty() ? "" : " ") + word;
  return printable(text);
}

std::vector<Line> gpu_lines(const GpuStatus& gpu, int columns) {
  Line title;
  title.add(fmt::format("GPU {}  {}", gpu.index, printable(gpu.name.value_or("n/a"))), Style::bold);
  if (!gpu.fault.empty()) return {title.add("  " + printable(gpu.fault), Style::red)};
  const auto add = [&](const std::string& text, Style style = Style::plain) {
    if (title.width() + 2 + width_of(text) <= columns) title.add("  " + text, style);
  };
  if (gpu.slowdowns) {
    std::string reasons;
    for (const Slowdown reason : *gpu.slowdowns) {
      reasons += fmt::format("{}{}", reasons.empty() ? "slowed by " : ", ", to_string(reason));
    }
    std::ranges::replace(reasons, '_', ' ');
    if (!reasons.empty()) add(reasons, Style::yellow);
  }
  add("cores " + percent_text(gpu.use.cores));
  if (gpu.use.decoder) add("decoder " + percent_text(gpu.use.decoder));
  if (gpu.celsius) add(fmt::format("{} °C", *gpu.celsius));
  if (gpu.watts) {
    add(fmt::format("{:.0f}{} W", *gpu.watts,
                    gpu.watts_limit ? fmt::format("/{:.0f}", *gpu.watts_limit) : ""));
  }
  if (gpu.core_megahertz) add(fmt::format("{} MHz", *gpu.core_megahertz));
  if (gpu.use.encoder) add("encoder " + percent_text(gpu.use.encoder));

  std::vector<Line> lines{title};
  add_memory(lines.emplace_back().add("  "), gpu.memory, columns);
  for (const MigInstance& instance : gpu.instances) {
    const std::string id = instance.id ? std::to_string(*instance.id) : "n/a";
    add_memory(lines.emplace_back().add(fmt::format("  MIG {:<3}", id)), instance.memory, columns);
  }
  return lines;
}

Line brief_gpu_line(const GpuStatus& gpu, int columns) {
  Line line;
  line.add(fmt::format("{} ", gpu.index), Style::bold);
  if (!gpu.fault.empty()) return line.add(printable(gpu.fault), Style::red);
  if (columns >= 40) line.right(percent_text(gpu.use.cores) + ' ', 5);
  add_memory(line, gpu.memory, columns);
  return line;
}

void add_identity(Line& line, const GpuProcess& process) {
  if (process.mig_instance) line.add(fmt::format("[MIG {}] ", *process.mig_instance), Style::dim);
  if (process.container) line.add('[' + printable(*process.container) + "] ", Style::dim);
  if (process.command) {
    line.add(command_text(*process.command));
  } else {
    line.add(process.local ? "n/a" : "n/a (perhaps outside this container)", Style::dim);
  }
}

}  // namespace framewell::cli
