#include <framewell/json.hpp>

#include "json/ordinal.hpp"

namespace framewell {
namespace {

constexpr auto enum_name = [](auto value) { return to_string(value); };

Json latency_json(const Latency& latency) {
  if (latency.total.count() == 0) return {};
  return Json::object({{"queue", Json::verbatim(to_json(latency.queue))},
                       {"gpu", Json::verbatim(to_json(latency.gpu))},
                       {"total", Json::verbatim(to_json(latency.total))}});
}

Json with_traffic(Json object, const Traffic& traffic) {
  return object.add("answered", traffic.answered)
      .add("drops", Json::keyed(traffic.drops, enum_name))
      .add("errors", Json::keyed(traffic.errors, enum_name))
      .add("last_error", Json::unless_empty(traffic.last_error))
      .add("latency_ms", latency_json(traffic.latency))
      .add("batches", Json::keyed(traffic.batches, [](int size) { return std::to_string(size); }));
}

Json device_json(const DeviceHealth& device) {
  return Json::object({{"gpu", ordinal_json(device.gpu)},
                       {"name", device.name},
                       {"uuid", Json::unless_empty(device.uuid)},
                       {"lost", Json::unless_empty(device.lost)},
                       {"batches_in_flight", device.batches_in_flight}});
}

Json model_json(const ModelHealth& model) {
  return with_traffic(Json::object({{"name", model.name}}), model.traffic);
}

Json camera_json(const CameraHealth& camera) {
  Json object = with_traffic(Json::object({{"name", camera.name},
                                           {"state", to_string(camera.state)},
                                           {"gpu", ordinal_json(camera.gpu)},
                                           {"received", camera.received},
                                           {"reconnections", camera.reconnections}}),
                             camera.traffic);
  if (camera.replay) object.add("replay", Json::verbatim(to_json(*camera.replay)));
  return object;
}

Json event_json(const HealthEvent& event) {
  const std::chrono::duration<double> time = event.time.time_since_epoch();
  return Json::object({{"kind", to_string(event.kind)},
                       {"subject", event.subject},
                       {"gpu", ordinal_json(event.gpu)},
                       {"cleared", event.cleared},
                       {"time", Json::rounded(time.count(), 3)},
                       {"message", event.message},
                       {"evidence", Json::keyed(event.evidence, std::identity())},
                       {"slowdowns", Json::array(event.slowdowns, enum_name)}});
}

}  // namespace

std::string to_json(const Histogram& durations) {
  const auto at = [&](double fraction) {
    return durations.count() == 0 ? Json() : Json::rounded(durations.percentile(fraction), 3);
  };
  return Json::object({{"p50", at(0.5)}, {"p90", at(0.9)}, {"p99", at(0.99)}, {"max", at(1)}})
      .text();
}

std::string to_json(const DeviceHealth& device) { return device_json(device).text(); }

std::string to_json(const ModelHealth& model) { return model_json(model).text(); }

std::string to_json(const CameraHealth& camera) { return camera_json(camera).text(); }

std::string to_json(const HealthEvent& event) { return event_json(event).text(); }

std::string to_json(const Health& health) {
  return Json::object({{"ready", health.ready},
                       {"devices", Json::array(health.devices, device_json)},
                       {"models", Json::array(health.models, model_json)},
                       {"cameras", Json::array(health.cameras, camera_json)},
                       {"alarms", Json::array(health.alarms, event_json)},
                       {"events", Json::array(health.events, event_json)}})
      .text();
}

std::string to_json(const SourceInfo& source) {
  return Json::object({{"name", source.name},
                       {"still", source.still},
                       {"live", source.live},
                       {"frame_rate", source.frame_rate > 0 ? Json(source.frame_rate) : Json()},
                       {"frame_count", source.frame_count > 0 ? Json(source.frame_count) : Json()},
                       {"gpu", ordinal_json(source.gpu)},
                       {"reconnecting", source.reconnecting},
                       {"skipped_at_end", source.skipped_at_end},
                       {"conversion_loss", Json::unless_empty(source.conversion_loss)}})
      .text();
}

}  // namespace framewell
