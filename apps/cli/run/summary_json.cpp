#include <framewell/json.hpp>

#include "cli/run/summary.hpp"
#include "cli/run/traffic.hpp"

namespace framewell::cli {
namespace {

Json percentiles_json(const Histogram& times) { return Json::verbatim(to_json(times)); }

Json latency_json(const Tally& tally) {
  if (tally.frames == 0) return {};
  Json latency = Json::object();
  for (std::size_t i = 0; i < phases.size(); ++i)
    latency.add(phases[i].name, percentiles_json(tally.latency[i]));
  return latency;
}

Json latency_json(const Latency& latency) {
  if (latency.total.count() == 0) return {};
  return Json::object({{"queue", percentiles_json(latency.queue)},
                       {"gpu", percentiles_json(latency.gpu)},
                       {"total", percentiles_json(latency.total)}});
}

Json drops_json(const Traffic& traffic) {
  Json drops = Json::object();
  for (const auto& [reason, count] : traffic.drops) {
    if (count > 0) drops.add(to_string(reason), count);
  }
  return drops;
}

Json batches_json(const Traffic& traffic) {
  Json batches = Json::object();
  for (const auto& [size, count] : traffic.batches) batches.add(std::to_string(size), count);
  return batches;
}

Json model_json(const ModelSummary& model) {
  return Json::object({{"model", model.name},
                       {"device", model.engine.device},
                       {"backend", model.engine.backend},
                       {"answered", model.traffic.answered},
                       {"drops", drops_json(model.traffic)},
                       {"errors", sum_of(model.traffic.errors)},
                       {"latency_ms", latency_json(model.traffic.latency)},
                       {"batches", batches_json(model.traffic)}});
}

Json source_json(const SourceTally& source, const CameraHealth& camera) {
  Json entry = Json::object({{"source", source.name},
                             {"frames", source.frames},
                             {"errors", source.errors},
                             {"last_error", source.errors > 0 ? Json(source.last_error) : Json()},
                             {"received", camera.received},
                             {"drops", drops_json(camera.traffic)},
                             {"reconnections", camera.reconnections},
                             {"latency_ms", latency_json(camera.traffic.latency)}});
  if (camera.replay) entry.add("replay", Json::verbatim(to_json(*camera.replay)));
  return entry;
}

}  // namespace

Json summary_json(const Summary& summary) {
  const Tally& tally = summary.tally;
  const ModelSummary& first = summary.models.at(0);
  const auto source = [&](const SourceTally& entry) {
    return source_json(entry, summary.cameras.at(&entry - tally.sources.data()));
  };
  return Json::object({{"frames", tally.frames},
                       {"seconds", Json::rounded(summary.seconds, 6)},
                       {"frames_per_second", Json::rounded(summary.frames_per_second(), 2)},
                       {"interrupted", summary.interrupted},
                       {"drops", drops_json(all_traffic(summary.cameras))},
                       {"reconnections", summary.reconnections()},
                       {"device", first.engine.device},
                       {"backend", first.engine.backend},
                       {"load_seconds", Json::rounded(summary.load_seconds, 3)},
                       {"latency_ms", latency_json(tally)},
                       {"batches", batches_json(first.traffic)},
                       {"memory", Json::verbatim(to_json(summary.memory))},
                       {"models", Json::array(summary.models, model_json)},
                       {"sources", Json::array(tally.sources, source)},
                       {"clips", Json::array(tally.clips, [](const Clip& clip) {
                          return Json::verbatim(to_json(clip));
                        })}});
}

}  // namespace framewell::cli
