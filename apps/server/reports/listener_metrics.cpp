#include <string>

#include "server/reports/metrics.hpp"

namespace framewell::server {

void write_listener(Exposition& out, const ListenerStats& stats) {
  out.gauge("framewell_http_connections", "Open connections.").add({}, stats.connections);
  out.gauge("framewell_http_inference_requests", "Inference requests that are under way.")
      .add({}, stats.requests);
  out.gauge("framewell_http_body_bytes", "Memory for requests' bodies, idle buffers included.")
      .add({}, stats.body_bytes);
  out.counter("framewell_http_events_dropped_total", "Events that slow listeners lost.")
      .add({}, stats.events_dropped);

  // A counter that appears with its first count hides that one from rate().
  std::map<int, std::int64_t> responses = stats.responses;
  using enum Status;
  for (const Status status : {ok, created, bad_request, unauthorized, forbidden, not_found,
                              wrong_method, too_slow, conflict, too_large, wrong_media, too_many,
                              header_too_large, failed, unavailable, timed_out}) {
    responses.try_emplace(static_cast<int>(status), 0);
  }
  Family& family = out.counter("framewell_http_responses_total", "Answers, by their status.");
  for (const auto& [code, count] : responses) family.add({{"code", std::to_string(code)}}, count);
}

}  // namespace framewell::server
