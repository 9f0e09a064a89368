#pragma once

#include <map>

#include "core/log.hpp"
#include "health/findings.hpp"

namespace framewell::health {

/// Logs events. When a switch fails, hundreds of cameras fall silent together, so of each kind only
/// the first few of a minute get a line, and the rest a count at its end. Clearings count apart.
class EventLog {
 public:
  /// A slow request is a warning only by a limit that the user chose.
  EventLog(Log log, bool warn_of_slow_requests)
      : log_(std::move(log)), warn_of_slow_requests_(warn_of_slow_requests) {}

  /// Call it at every look, with events or without.
  void write(Clock::time_point now, const std::vector<HealthEvent>& events);

 private:
  struct Minute {
    Clock::time_point end;
    int events = 0;
  };

  void write_line(EventKind kind, const std::string& line) const;

  Log log_;
  bool warn_of_slow_requests_;
  std::map<std::pair<EventKind, bool>, Minute> minutes_;  ///< By kind, and whether they cleared.
};

}  // namespace framewell::health
