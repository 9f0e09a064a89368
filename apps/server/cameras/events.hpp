#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <framewell/health.hpp>

#include "server/cameras/event_filter.hpp"
#include "server/http/router.hpp"

namespace framewell::server {

using Audience = std::vector<std::shared_ptr<EventStream>>;

/// Turns `data` into one event, which they all share.
void send_to(const Audience& audience, std::string_view name, std::string_view data);

/// Hands results, previews and health events to those who listen. Safe from any thread, and no
/// call waits for a listener. It is made before the runtime, whose health events it takes.
class Events {
 public:
  /// Answers the request with the events that it asks for.
  void subscribe(const Request& request, const Reply& reply);

  void publish(const HealthEvent& event) const;
  /// Who wants a camera's event now. For a preview, that is nobody who has a backlog.
  Audience audience(Topic topic, const std::string& camera) const;

 private:
  struct Subscriber {
    std::int64_t id = 0;
    EventFilter filter;
    std::shared_ptr<EventStream> stream;
  };

  template <typename Wants>
  Audience those_who(const Wants& wants) const;

  mutable std::mutex mutex_;
  std::vector<Subscriber> subscribers_;
  std::int64_t last_id_ = 0;
};

}  // namespace framewell::server
