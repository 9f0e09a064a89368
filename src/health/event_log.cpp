#include "health/event_log.hpp"

namespace framewell::health {
namespace {

constexpr int most_lines_a_minute = 5;

}  // namespace

void EventLog::write(Clock::time_point now, const std::vector<HealthEvent>& events) {
  for (const auto& [key, minute] : minutes_) {
    if (now < minute.end || minute.events <= most_lines_a_minute) continue;
    write_line(key.first, fmt::format("{} more {} events were {} in the last minute",
                                      minute.events - most_lines_a_minute, to_string(key.first),
                                      key.second ? "cleared" : "raised"));
  }
  std::erase_if(minutes_, [&](const auto& entry) { return now >= entry.second.end; });

  for (const HealthEvent& event : events) {
    if (event.kind == EventKind::device_lost) {
      log_.error("{}", event.message);
      continue;
    }
    Minute& minute = minutes_[{event.kind, event.cleared}];
    if (minute.events++ == 0) minute.end = now + std::chrono::minutes(1);
    if (minute.events <= most_lines_a_minute) write_line(event.kind, event.message);
  }
}

void EventLog::write_line(EventKind kind, const std::string& line) const {
  if (kind == EventKind::slow_request && !warn_of_slow_requests_) {
    log_.info("{}", line);
  } else {
    log_.warning("{}", line);
  }
}

}  // namespace framewell::health
