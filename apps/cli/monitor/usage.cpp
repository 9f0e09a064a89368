#include <charconv>
#include <cmath>

#include "cli/monitor/commands.hpp"
#include "cli/shared_flags.hpp"

namespace framewell::cli {
namespace {

Flag toggle(std::string name, std::string help, bool& target) {
  return {std::move(name), "", std::move(help), [&target](const std::string&) { target = true; }};
}

Flag interval_flag(MonitorOptions& options) {
  return {"--interval", "SECONDS",
          fmt::format("Time between samples (default {})", options.interval.count()),
          [&options](const std::string& text) {
            options.interval = Seconds(parse_number(text, 0.01F, 86'400));
          }};
}

/// The bytes in a unit, given in lower case. A lone G is a GiB, as for Docker and Slurm.
std::optional<double> unit_size(std::string_view unit) {
  if (unit == "b") return 1;
  const std::size_t prefix = std::string_view("kmgt").find(unit.substr(0, 1));
  if (unit.empty() || prefix == std::string_view::npos) return std::nullopt;
  unit.remove_prefix(1);
  if (unit == "b") return std::pow(1000, prefix + 1);
  if (unit.empty() || unit == "i" || unit == "ib") return std::pow(1024, prefix + 1);
  return std::nullopt;
}

/// A bare number would leave the unit to a guess, unless it is 0.
std::int64_t parse_bytes(std::string_view text) {
  std::string word;
  for (const unsigned char c : text) word += static_cast<char>(std::tolower(c));
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  std::string unit(end);
  std::erase(unit, ' ');
  const std::optional<double> size = number == 0 && unit.empty() ? 1 : unit_size(unit);
  if (error == std::errc() && size && number >= 0 && number * *size < 0x1p60) {
    return static_cast<std::int64_t>(std::ceil(number * *size));
  }
  refuse("expected an amount with its unit, such as 6GiB, 512MiB or 1.5GB");
}

}  // namespace

Usage usage_of(GpusOptions& options) {
  return {
      "gpus",
      "Show each GPU's memory and load, and the processes that use it",
      {{"Options",
        {toggle("--json", "Report as JSON, one line for each sample", options.json),
         toggle("--csv", "Report the GPUs as CSV, with nvidia-smi's field names", options.csv),
         toggle("--processes", "With --csv, report the processes instead", options.processes),
         toggle("--watch", "Report again and again, or wait until --need is met", options.watch),
         interval_flag(options),
         {"--need", "AMOUNT", "Print the UUID of a GPU that has this much free, or fail",
          [&options](const std::string& text) { options.need = parse_bytes(text); }}}}},
      "  framewell gpus\n"
      "  framewell gpus --csv --watch --interval 5 > gpus.csv\n"
      "  gpu=$(framewell gpus --need 6GiB) && CUDA_VISIBLE_DEVICES=$gpu python train.py"};
}

Usage usage_of(TopOptions& options) {
  return {"top",
          "Follow the GPUs live, and see whose memory keeps growing",
          {{"Options", {interval_flag(options)}}},
          "  framewell top\n"
          "  framewell top --interval 10"};
}

Usage usage_of(WatchOptions& options) {
  options.interval = Seconds(0.2);
  return {"watch",
          "Run a program, report its GPU and host memory, and exit as it did",
          {{"Options",
            {{.name = "COMMAND",
              .value = "WORD",
              .help = "The program and its arguments, after the options or --",
              .set = [&options](const std::string& word) { options.command.push_back(word); },
              .required = true,
              .repeats = true},
             path("--csv", "FILE", "Write every sample here", options.csv),
             path("--plot", "FILE", "Draw the samples here, as SVG", options.plot),
             interval_flag(options),
             toggle("--json", "Give the closing report as JSON", options.json)}}},
          "  framewell watch -- python train.py --epochs 3\n"
          "  framewell watch --csv memory.csv --plot memory.svg -- ./server"};
}

std::vector<Command> monitor_commands() {
  return {command_of(gpus_command), command_of(top_command), command_of(watch_command)};
}

}  // namespace framewell::cli
