#pragma once

#include <map>

#include "health/gauges.hpp"
#include "health/growth.hpp"

namespace framewell::health {

/// Watches each of the process's resources for growth.
class Resources {
 public:
  explicit Resources(double growth_ms) : interval_ms_(growth_ms / GrowthDetector::window) {}

  bool is_due(Clock::time_point now) const;
  void add(Clock::time_point now, const std::vector<Holding>& holdings, std::size_t users);
  void look(Findings& findings) const;

 private:
  double interval_ms_;
  std::optional<Clock::time_point> sampled_;
  std::map<std::pair<Resource, int>, GrowthDetector> detectors_;
};

}  // namespace framewell::health
