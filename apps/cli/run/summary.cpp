#include "cli/run/summary.hpp"

#include <algorithm>

namespace framewell::cli {
namespace {

struct Percentile {
  std::string_view name;
  double fraction;
};

constexpr std::array<Percentile, 4> percentiles{
    {{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"max", 1}}};

double rate(const Tally& tally, double seconds) {
  return seconds > 0 ? static_cast<double>(tally.frames) / seconds : 0;
}

std::array<std::pair<MemoryKind, MemoryUse>, 3> by_kind(const MemoryReport& memory) {
  return {{{MemoryKind::gpu, memory.gpu},
           {MemoryKind::pinned, memory.pinned},
           {MemoryKind::host, memory.host}}};
}

std::string latency_text(const Tally& tally) {
  std::string text = fmt::format("{:12}", "latency, ms");
  for (const Percentile& percentile : percentiles) text += fmt::format("{:>10}", percentile.name);
  for (std::size_t i = 0; i < stages.size(); ++i) {
    text += fmt::format("\n  {:10}", stages[i].name);
    for (const Percentile& percentile : percentiles) {
      text += fmt::format("{:10.2f}", tally.latency[i].percentile(percentile.fraction));
    }
  }
  return text + '\n';
}

std::string batches_text(const EngineStats& engine, int allowed) {
  std::string text;
  for (const auto& [size, count] : engine.batches) {
    text += fmt::format("{}{} of size {}", text.empty() ? "" : ", ", count, size);
  }
  if (engine.max_batch == 1 && allowed > 1) {
    text += fmt::format(" (up to {} were allowed, but here the model runs singly)", allowed);
  }
  return fmt::format("{:12}{}\n", "batches", text);
}

std::string memory_text(const MemoryReport& memory) {
  std::string text;
  for (const auto& [kind, use] : by_kind(memory)) {
    if (use.peak_bytes == 0) continue;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", to_string(kind),
                        bytes_text(use.peak_bytes));
  }
  return text.empty()
             ? text
             : fmt::format("{:12}{} (Framewell's own buffers only)\n", "peak memory", text);
}

Json latency_json(const Tally& tally) {
  if (tally.frames == 0) return {};
  Json latency = Json::object();
  for (std::size_t i = 0; i < stages.size(); ++i) {
    Json stage = Json::object();
    for (const Percentile& percentile : percentiles) {
      stage.add(percentile.name,
                Json::rounded(tally.latency[i].percentile(percentile.fraction), 3));
    }
    latency.add(stages[i].name, stage);
  }
  return latency;
}

Json use_json(const MemoryUse& use) {
  return Json::object(
      {{"bytes", use.bytes}, {"peak_bytes", use.peak_bytes}, {"allocations", use.allocations}});
}

Json memory_json(const MemoryReport& memory) {
  Json report = Json::object();
  for (const auto& [kind, use] : by_kind(memory)) report.add(to_string(kind), use_json(use));
  return report.add("accounts", Json::array(memory.accounts, [](const MemoryAccount& account) {
                      return use_json(account.use)
                          .add("owner", account.owner)
                          .add("purpose", to_string(account.purpose))
                          .add("kind", to_string(account.kind));
                    }));
}

Json source_json(const SourceTally& source) {
  return Json::object({{"source", source.name},
                       {"frames", source.frames},
                       {"errors", source.errors},
                       {"last_error", source.errors > 0 ? Json(source.last_error) : Json()}});
}

}  // namespace

std::string summary_text(const Summary& summary) {
  const Tally& tally = summary.tally;
  std::string text = fmt::format(
      "{}{} from {} in {:.2f} s: {:.1f} frames/s\n",
      summary.interrupted ? "Interrupted after " : "", counted(tally.frames, "frame"),
      counted(std::ssize(tally.sources), "source"), summary.seconds, rate(tally, summary.seconds));
  if (const std::int64_t failed = tally.sources_with_errors(); failed > 0) {
    text += fmt::format("{:12}in {}\n", "errors", counted(failed, "source"));
  }
  text +=
      fmt::format("{:12}{}, {} back end, loaded in {:.2f} s\n", "device",
                  printable(summary.engine.device), summary.engine.backend, summary.load_seconds);
  if (tally.frames > 0)
    text += latency_text(tally) + batches_text(summary.engine, summary.allowed_batch);
  return text + memory_text(summary.memory);
}

Json summary_json(const Summary& summary) {
  const Tally& tally = summary.tally;
  Json batches = Json::object();
  for (const auto& [size, count] : summary.engine.batches) batches.add(std::to_string(size), count);
  return Json::object({{"frames", tally.frames},
                       {"seconds", Json::rounded(summary.seconds, 6)},
                       {"frames_per_second", Json::rounded(rate(tally, summary.seconds), 2)},
                       {"interrupted", summary.interrupted},
                       {"device", summary.engine.device},
                       {"backend", summary.engine.backend},
                       {"load_seconds", Json::rounded(summary.load_seconds, 3)},
                       {"latency_ms", latency_json(tally)},
                       {"batches", batches},
                       {"memory", memory_json(summary.memory)},
                       {"sources", Json::array(tally.sources, source_json)}});
}

std::string progress_text(const Tally& tally, double seconds) {
  std::int64_t expected = 0;
  bool known = true;
  int running = 0;
  for (const SourceTally& source : tally.sources) {
    expected += source.ended ? source.frames : std::max(source.frames, source.expected_frames);
    known = known && (source.ended || source.expected_frames > 0);
    running += source.ended ? 0 : 1;
  }
  const std::string count = known ? fmt::format("{} of {} frames", tally.frames, expected)
                                  : counted(tally.frames, "frame");
  return fmt::format("{}, {:.1f} frames/s, {} running", count, rate(tally, seconds),
                     counted(running, "source"));
}

}  // namespace framewell::cli
