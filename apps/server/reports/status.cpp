#include "server/reports/status.hpp"

#include <unistd.h>

#include <framewell/json.hpp>

#include "server/reports/records.hpp"

namespace framewell::server {
namespace {

constexpr auto library_json = [](const auto& value) { return Json::verbatim(to_json(value)); };

Json recent_json(const std::map<std::string, Recent>& recents, const std::string& name) {
  const auto found = recents.find(name);
  if (found == recents.end()) return {};
  const auto& [seconds, latency] = found->second;
  return Json::object(
      {{"seconds", Json::rounded(seconds, 3)},
       {"per_second", Json::rounded(static_cast<double>(latency.count()) / seconds, 2)},
       {"latency_ms", latency.count() > 0 ? library_json(latency) : Json()}});
}

Json model_status(const ModelEntry& entry, const Health& health, const Recents& recents) {
  Json model = Json::object({{"name", entry.name}});
  if (entry.state == ModelState::ready) {
    // It may have become ready since the snapshot.
    const ModelHealth* record = record_of(entry, health);
    model = library_json(record != nullptr ? *record : ModelHealth{.name = entry.name});
    model.add("recent", recent_json(recents.models, entry.name));
  }
  return model.add("state", state_name(entry.state))
      .add("reason", Json::unless_empty(entry.reason));
}

Json listener_json(const ListenerStats& stats) {
  const auto digits = [](int code) { return std::to_string(code); };
  return Json::object({{"connections", stats.connections},
                       {"inference_requests", stats.requests},
                       {"body_bytes", stats.body_bytes},
                       {"events_dropped", stats.events_dropped},
                       {"responses", Json::keyed(stats.responses, digits)}});
}

}  // namespace

Json cameras_json(const Health& health, const Recents& recents, const Cameras& cameras) {
  return cameras.list(health, [&](const CameraHealth& camera, Json& object) {
    object.add("recent", recent_json(recents.cameras, camera.name));
  });
}

Json status_json(const Standing& standing, const Recents& recents, const Json& cameras) {
  const Health& health = standing.health;
  const std::chrono::duration<double> time = std::chrono::system_clock::now().time_since_epoch();
  const auto model = [&](const ModelEntry& entry) { return model_status(entry, health, recents); };
  return Json::object(
      {{"time", Json::rounded(time.count(), 3)},
       {"version", version()},
       {"pid", getpid()},
       {"ready", standing.ready},
       {"models", Json::array(standing.models, model)},
       {"cameras", cameras},
       {"devices", Json::array(health.devices, library_json)},
       {"alarms", Json::array(health.alarms, library_json)},
       {"events", Json::array(health.events, library_json)},
       {"memory", library_json(standing.ledger)},
       {"own_memory",
        standing.own_memory ? Json::array(*standing.own_memory, library_json) : Json()},
       {"http", listener_json(standing.listener)}});
}

}  // namespace framewell::server
