#include "health/alarms.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/pick.hpp"

namespace framewell::health {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration first_quiet = 10s;
constexpr Clock::duration longest_quiet = 10min;
/// A fault that stays away for so long starts afresh.
constexpr Clock::duration forgotten_after = 30min;

HealthEvent clearing(HealthEvent event, std::chrono::system_clock::time_point time,
                     Clock::duration lasted) {
  const std::string_view fault = pick(event.kind, {"slow requests to", "slowdown of", "stall of",
                                                   "gap in camera", "growth of", "loss of"});
  event.cleared = true;
  event.time = time;
  event.message =
      fmt::format("cleared after {:.1f} s: the {} {}", seconds(lasted), fault, event.subject);
  event.evidence["lasted_ms"] = milliseconds(lasted);
  return event;
}

}  // namespace

std::vector<HealthEvent> Alarms::update(Clock::time_point now,
                                        std::chrono::system_clock::time_point time,
                                        Findings findings) {
  std::vector<HealthEvent> events;
  for (HealthEvent& finding : findings) {
    const auto [place, first] = alarms_.try_emplace({finding.kind, finding.subject, finding.gpu});
    Alarm& alarm = place->second;
    finding.time = alarm.standing ? alarm.event.time : time;
    alarm.event = std::move(finding);
    alarm.seen = now;
    if (alarm.standing) continue;
    alarm.standing = true;
    alarm.raised = now;
    // A slow request is over when it is found, so only a quiet time can clear it.
    if (!first || alarm.event.kind == EventKind::slow_request) {
      alarm.quiet = std::clamp(4 * alarm.quiet, first_quiet, longest_quiet);
    }
    events.push_back(alarm.event);
  }

  for (auto& [key, alarm] : alarms_) {
    if (!alarm.standing || now == alarm.seen || now - alarm.seen < alarm.quiet) continue;
    alarm.standing = false;
    events.push_back(clearing(std::move(alarm.event), time, now - alarm.raised));
  }
  std::erase_if(alarms_, [&](const auto& entry) {
    return !entry.second.standing && now - entry.second.seen >= forgotten_after;
  });

  events_.insert(events_.end(), events.begin(), events.end());
  while (events_.size() > most_events) events_.pop_front();
  return events;
}

std::vector<HealthEvent> Alarms::standing() const {
  std::vector<HealthEvent> events;
  for (const auto& [key, alarm] : alarms_) {
    if (alarm.standing) events.push_back(alarm.event);
  }
  return events;
}

}  // namespace framewell::health
