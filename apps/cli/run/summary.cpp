#include "cli/run/summary.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "cli/run/traffic.hpp"

namespace framewell::cli {
namespace {

constexpr std::size_t most_rows = 16;

std::string row(std::string_view title, const std::string& text) {
  return text.empty() ? text : fmt::format("{:12}{}\n", title, text);
}

std::string latency_text(const Tally& tally) {
  std::string text = fmt::format("{:12}", "latency, ms");
  for (const auto& [name, fraction] : percentiles) text += fmt::format("{:>10}", name);
  for (std::size_t i = 0; i < phases.size(); ++i) {
    text += fmt::format("\n  {:10}", phases[i].name);
    for (const auto& [name, fraction] : percentiles)
      text += fmt::format("{:10.2f}", tally.latency[i].percentile(fraction));
  }
  return text + '\n';
}

std::string batches_text(const ModelSummary& model) {
  std::string text;
  for (const auto& [size, count] : model.traffic.batches) {
    text += fmt::format("{}{} of size {}", text.empty() ? "" : ", ", count, size);
  }
  if (model.engine.max_batch == 1 && model.allowed_batch > 1) {
    text += fmt::format(" (up to {} were allowed, but here the model runs singly)",
                        model.allowed_batch);
  }
  return text;
}

std::string memory_text(const Summary& summary) {
  std::string text;
  for (const auto& [kind, use] : summary.memory_by_kind()) {
    if (use.peak_bytes == 0) continue;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", to_string(kind),
                        bytes_text(use.peak_bytes));
  }
  return text.empty() ? text : text + " (Framewell's own buffers only)";
}

std::string replay_text(const Summary& summary) {
  std::optional<ReplayHealth> all;
  for (const CameraHealth& camera : summary.cameras) {
    if (!camera.replay) continue;
    if (!all) all.emplace();
    for (const auto count :
         {&ReplayHealth::packed, &ReplayHealth::missed, &ReplayHealth::raw_bytes,
          &ReplayHealth::packed_bytes, &ReplayHealth::clips_saved, &ReplayHealth::clips_lost}) {
      (*all).*count += (*camera.replay).*count;
    }
    all->gpu_ms += camera.replay->gpu_ms;
  }
  if (!all) return "";
  std::string text = counted(all->packed, "frame") + " packed";
  if (all->packed > 0) {
    text += fmt::format(" {:.1f} to 1", static_cast<double>(all->raw_bytes) /
                                            static_cast<double>(all->packed_bytes));
  }
  if (all->gpu_ms > 0) text += fmt::format(" in {:.0f} ms of GPU time", all->gpu_ms);
  if (all->missed > 0) text += fmt::format(", {} missed", all->missed);
  text += fmt::format("; {} saved", counted(all->clips_saved, "clip"));
  return all->clips_lost > 0 ? fmt::format("{}, {} lost", text, all->clips_lost) : text;
}

std::string table_heading(std::string_view title) {
  return fmt::format("{:12}{:>10}{:>10}{:>10}{:>10}\n", title, "answered", "dropped", "p50, ms",
                     "p99, ms");
}

/// The name comes last, as it may be of any width.
std::string table_row(const std::string& name, const Traffic& traffic,
                      std::vector<std::string> notes) {
  const Histogram& total = traffic.latency.total;
  const auto ms = [&](double fraction) {
    return total.count() > 0 ? fmt::format("{:.2f}", total.percentile(fraction)) : "-";
  };
  std::string text = fmt::format("{:12}{:10}{:10}{:>10}{:>10}  {}", "", traffic.answered,
                                 sum_of(traffic.drops), ms(0.5), ms(0.99), printable(name));
  notes.insert(notes.begin(), drops_text(traffic));
  std::erase(notes, "");
  for (const std::string& note : notes) text += (&note == notes.data() ? ": " : "; ") + note;
  return text + '\n';
}

std::string models_text(const std::vector<ModelSummary>& models) {
  if (models.size() == 1) return row("batches", batches_text(models[0]));
  std::string text = table_heading("models");
  for (const ModelSummary& model : models) {
    const bool alike = model.engine.backend == models[0].engine.backend;
    text += table_row(model.name, model.traffic,
                      {alike ? "" : model.engine.backend + " back end",
                       model.traffic.batches.empty() ? "" : "batches " + batches_text(model)});
  }
  return text;
}

std::string sources_text(const Summary& summary) {
  std::vector<std::size_t> order(summary.cameras.size());
  std::iota(order.begin(), order.end(), 0);
  const auto trouble = [&](std::size_t index) {
    const CameraHealth& camera = summary.cameras[index];
    return std::tuple(summary.tally.sources[index].failed, camera.reconnections,
                      sum_of(camera.traffic.drops));
  };
  if (order.size() > most_rows) {
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return trouble(a) > trouble(b); });
    order.resize(most_rows);
  }
  std::string text = table_heading("sources");
  for (const std::size_t index : order) {
    const CameraHealth& camera = summary.cameras[index];
    const std::int64_t errors = summary.tally.sources[index].errors;
    text +=
        table_row(camera.name, camera.traffic,
                  {camera.reconnections > 0 ? counted(camera.reconnections, "reconnection") : "",
                   errors > 0 ? counted(errors, "error") : ""});
  }
  const std::size_t left = summary.cameras.size() - order.size();
  return left == 0
             ? text
             : text +
                   row("", fmt::format("and {} more that fared no worse; --json lists all", left));
}

}  // namespace

std::int64_t Summary::reconnections() const {
  std::int64_t sum = 0;
  for (const CameraHealth& camera : cameras) sum += camera.reconnections;
  return sum;
}

std::array<std::pair<MemoryKind, MemoryUse>, 3> Summary::memory_by_kind() const {
  return {{{MemoryKind::gpu, memory.gpu},
           {MemoryKind::pinned, memory.pinned},
           {MemoryKind::host, memory.host}}};
}

std::string summary_text(const Summary& summary) {
  const Tally& tally = summary.tally;
  const EngineStats& engine = summary.models.at(0).engine;
  std::string text = fmt::format(
      "{}{} from {} in {:.2f} s: {:.1f} frames/s\n",
      summary.interrupted ? "Interrupted after " : "", counted(tally.frames, "frame"),
      counted(std::ssize(tally.sources), "source"), summary.seconds, summary.frames_per_second());
  if (const std::int64_t failed = tally.failed_sources(); failed > 0)
    text += row("errors", "in " + counted(failed, "source"));
  text += row("dropped", drops_text(all_traffic(summary.cameras)));
  if (const std::int64_t count = summary.reconnections(); count > 0)
    text += row("reconnected", counted(count, "time"));
  text += row("replay", replay_text(summary));
  text += row("device", fmt::format("{}, {} back end, loaded in {:.2f} s", printable(engine.device),
                                    engine.backend, summary.load_seconds));
  if (tally.frames > 0) text += latency_text(tally) + models_text(summary.models);
  if (summary.cameras.size() > 1) text += sources_text(summary);
  return text + row("peak memory", memory_text(summary));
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
  return fmt::format("{}, {:.1f} frames/s, {} running", count,
                     static_cast<double>(tally.frames) / seconds, counted(running, "source"));
}

}  // namespace framewell::cli
