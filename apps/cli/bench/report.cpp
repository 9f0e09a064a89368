#include "cli/bench/report.hpp"

#include <algorithm>

#include "cli/bench/layers.hpp"

namespace framewell::cli {
namespace {

struct Spread {
  double median = 0;
  double least = 0;
  double most = 0;
};

Spread spread(const BenchReport& report, double Timing::*stage) {
  std::vector<double> times;
  times.reserve(report.batches.size());
  for (const Timing& timing : report.batches) times.push_back(timing.*stage);
  std::sort(times.begin(), times.end());
  return {(times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2, times.front(),
          times.back()};
}

Json ms_json(double ms) { return Json::rounded(ms, 6); }

Json warmup_json(const WarmupStep& step) {
  return Json::object({{"batch", step.batch},
                       {"first_ms", ms_json(step.first_ms)},
                       {"steady_ms", ms_json(step.steady_ms)}});
}

}  // namespace

std::string report_text(const BenchReport& report) {
  std::string text =
      fmt::format("{} on {}, {} back end, loaded in {:.2f} s\n\n", printable(report.model),
                  printable(report.engine.device), report.engine.backend, report.load_seconds);
  text += fmt::format("{:16}{:>12}{:>12}\n", "warm-up, ms", "first", "steady");
  for (const WarmupStep& step : report.engine.warmup) {
    text +=
        fmt::format("  batch {:<8}{:12.3f}{:12.3f}\n", step.batch, step.first_ms, step.steady_ms);
  }

  text += fmt::format("\n{:16}{:>12}{:>12}{:>12}\n", fmt::format("batch {}, ms", report.batch),
                      "median", "min", "max");
  const auto row = [&](std::string_view name, double Timing::*stage) {
    const Spread times = spread(report, stage);
    text += fmt::format("  {:14}{:12.3f}{:12.3f}{:12.3f}\n", name, times.median, times.least,
                        times.most);
  };
  if (report.frames) row("prepare", &Timing::prepare_ms);
  row("network", &Timing::network_ms);
  if (report.frames) row("head", &Timing::head_ms);
  row("total", &Timing::total_ms);

  text += fmt::format(
      "\n{} on random {}, one at a time.\n", counted(std::ssize(report.batches), "run"),
      report.frames ? fmt::format("{}x{} NV12 frames", report.frames->width, report.frames->height)
                    : "tensors");
  if (report.discarded > 0) {
    text += fmt::format("Left out: {} that did not fill one batch.\n", report.discarded);
  }
  if (!report.layers.empty()) text += '\n' + layers_text(report.layers);
  return text;
}

Json report_json(const BenchReport& report) {
  const Spread network = spread(report, &Timing::network_ms);
  Json json = Json::object({{"model", report.model},
                            {"device", report.engine.device},
                            {"backend", report.engine.backend},
                            {"batch", report.batch},
                            {"iterations", report.batches.size()},
                            {"discarded", report.discarded},
                            {"gpu_ms", ms_json(network.median)},
                            {"gpu_min_ms", ms_json(network.least)},
                            {"gpu_max_ms", ms_json(network.most)}});
  if (report.frames) {
    json.add("width", report.frames->width)
        .add("height", report.frames->height)
        .add("prepare_ms", ms_json(spread(report, &Timing::prepare_ms).median))
        .add("head_ms", ms_json(spread(report, &Timing::head_ms).median));
  }
  if (!report.layers.empty()) json.add("layers", layers_json(report.layers));
  return json.add("total_ms", ms_json(spread(report, &Timing::total_ms).median))
      .add("load_seconds", Json::rounded(report.load_seconds, 3))
      .add("warmup", Json::array(report.engine.warmup, warmup_json));
}

}  // namespace framewell::cli
