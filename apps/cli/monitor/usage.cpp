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
