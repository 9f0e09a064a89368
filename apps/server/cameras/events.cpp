#include "server/cameras/events.hpp"

#include <framewell/json.hpp>

namespace framewell::server {
namespace {

/// A few previews, since those of several cameras can come at once.
constexpr std::size_t most_viewer_backlog = 128 << 10;

}  // namespace

void send_to(const Audience& audience, std::string_view name, std::string_view data) {
  const Event event = make_event(name, data);
  for (const auto& stream : audience) stream->send(event);
}

void Events::subscribe(const Request& request, const Reply& reply) {
  EventFilter filter(request);
  // Locked while it answers, so that a client who has the header misses no later event.
  const std::lock_guard lock(mutex_);
  const std::int64_t id = ++last_id_;
  auto stream = reply.stream([this, id] {
    const std::lock_guard leaving(mutex_);
    std::erase_if(subscribers_, [id](const Subscriber& each) { return each.id == id; });
  });
  subscribers_.push_back({id, std::move(filter), std::move(stream)});
}

template <typename Wants>
Audience Events::those_who(const Wants& wants) const {
  Audience found;
  const std::lock_guard lock(mutex_);
  for (const Subscriber& each : subscribers_) {
    if (wants(each.filter)) found.push_back(each.stream);
  }
  return found;
}

void Events::publish(const HealthEvent& event) const {
  const Audience listeners = those_who([&](const EventFilter& filter) {
    return event.kind == EventKind::camera_gap ? filter.takes(Topic::health, event.subject)
                                               : filter.takes(Topic::health);
  });
  if (!listeners.empty()) send_to(listeners, "health", to_json(event));
}

Audience Events::audience(Topic topic, const std::string& camera) const {
  Audience found =
      those_who([&](const EventFilter& filter) { return filter.takes(topic, camera); });
  if (topic == Topic::preview) {
    std::erase_if(found,
                  [](const auto& stream) { return stream->backlog() > most_viewer_backlog; });
  }
  return found;
}

}  // namespace framewell::server
