#include "cli/run/health_line.hpp"

#include <fmt/core.h>

#include "cli/io/text.hpp"
#include "cli/run/traffic.hpp"

namespace framewell::cli {
namespace {

constexpr std::size_t most_named = 5;

std::string first_few(const std::vector<std::string>& names) {
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), most_named); ++i)
    text += (i == 0 ? "" : ", ") + names[i];
  return names.size() > most_named ? fmt::format("{} and {} more", text, names.size() - most_named)
                                   : text;
}

std::string losses_clause(const Traffic& traffic) {
  const std::string drops = drops_text(traffic);
  const std::int64_t errors = sum_of(traffic.errors);
  return (drops.empty() ? "" : ", dropped " + drops) +
         (errors == 0 ? "" : ", " + counted(errors, "error"));
}

std::string frames_clause(const Traffic& traffic, double seconds) {
  std::string text =
      fmt::format("{:.1f} frames/s", static_cast<double>(traffic.answered) / seconds);
  if (const Histogram& total = traffic.latency.total; total.count() > 0) {
    text += fmt::format(", p50 {:.1f} ms, p99 {:.1f} ms", total.percentile(0.5),
                        total.percentile(0.99));
  }
  return text + losses_clause(traffic);
}

std::string model_clause(const std::string& name, const Traffic& traffic, double seconds) {
  const auto answered = static_cast<double>(traffic.answered);
  std::string text = fmt::format("; {} {:.1f}/s", name, answered / seconds);
  if (const std::int64_t batches = sum_of(traffic.batches); batches > 0 && answered > 0) {
    text +=
        fmt::format(" in batches of {:.1f}, p99 queue {:.1f} ms, run {:.1f} ms",
                    answered / static_cast<double>(batches), traffic.latency.queue.percentile(0.99),
                    traffic.latency.gpu.percentile(0.99));
  }
  return text + losses_clause(traffic);
}

std::string sources_clause(const std::vector<CameraHealth>& cameras) {
  std::size_t up = 0;
  std::size_t ended = 0;
  std::vector<std::string> down;
  for (const CameraHealth& camera : cameras) {
    if (camera.state == CameraState::streaming) {
      ++up;
    } else if (camera.state == CameraState::ended) {
      ++ended;
    } else {
      down.push_back(camera.name);
    }
  }
  std::string text = fmt::format("; {} of {} up", up, counted(std::ssize(cameras), "source"));
  if (ended > 0) text += fmt::format(", {} ended", ended);
  return down.empty() ? text : fmt::format("{}, down: {}", text, first_few(down));
}

}  // namespace

std::string health_line(const Health& before, const Health& now, double seconds) {
  std::string line =
      "health: " +
      frames_clause(traffic_since(all_traffic(now.cameras), all_traffic(before.cameras)), seconds);
  for (const ModelHealth& model : now.models) {
    line += model_clause(model.name,
                         traffic_since(model.traffic, record_of(before.models, model.name).traffic),
                         seconds);
  }
  line += sources_clause(now.cameras);
  std::vector<std::string> alarms;
  alarms.reserve(now.alarms.size());
  for (const HealthEvent& alarm : now.alarms)
    alarms.push_back(fmt::format("{} of {}", to_string(alarm.kind), alarm.subject));
  return alarms.empty() ? line : fmt::format("{}; alarms: {}", line, first_few(alarms));
}

}  // namespace framewell::cli
