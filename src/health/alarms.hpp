#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "health/findings.hpp"

namespace framewell::health {

/// Turns findings into events: one as a fault appears, and one as it clears.
///
/// A fault is always raised at once. What is limited is the clearing: one that keeps coming back
/// must stay away ever longer, so a bad hour gives few events and the alarms never hide a fault.
class Alarms {
 public:
  static constexpr std::size_t most_events = 256;

  /// Returns the new events. `time` is the same moment as `now`, for people.
  std::vector<HealthEvent> update(Clock::time_point now, std::chrono::system_clock::time_point time,
                                  Findings findings);

  std::vector<HealthEvent> standing() const;
  std::vector<HealthEvent> latest() const { return {events_.begin(), events_.end()}; }
  std::size_t remembered() const noexcept { return alarms_.size(); }

 private:
  struct Alarm {
    HealthEvent event;
    bool standing = false;
    Clock::time_point raised;
    Clock::time_point seen;
    Clock::duration quiet{};  ///< How long it must stay away to clear.
  };

  std::map<std::tuple<EventKind, std::string, int>, Alarm> alarms_;
  std::deque<HealthEvent> events_;
};

}  // namespace framewell::health
