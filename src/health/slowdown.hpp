#pragma once

#include <optional>
#include <string>

#include "health/findings.hpp"

namespace framewell::health {

/// Whether one model has lastingly slowed on one device. It judges a period at a time, and its
/// verdict stands through periods that are idle or mixed.
class SlowdownDetector {
 public:
  struct Sample {
    double ms = 0;
    double usual_ms = 0;
    double crowd = 1;
    int padded_size = 0;
  };

  SlowdownDetector(double ratio, double period_ms) : ratio_(ratio), period_ms_(period_ms) {}

  void add(Clock::time_point now, const Sample& sample);
  std::optional<HealthEvent> find(Clock::time_point now, const std::string& model, int gpu);

 private:
  struct Period {
    Clock::time_point start;
    int batches = 0;
    int normal = 0;
    int slow = 0;
    Clock::time_point first_slow;
    Clock::time_point last_slow;
    Sample slow_sum{.crowd = 0};  ///< But its size is the last one's.
  };

  void close_period(Clock::time_point now);

  double ratio_;
  double period_ms_;
  Period period_;
  std::optional<Period> verdict_;
};

}  // namespace framewell::health
