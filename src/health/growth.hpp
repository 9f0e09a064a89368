#pragma once

#include <array>
#include <deque>
#include <optional>

#include "health/findings.hpp"

namespace framewell::health {

/// Whether a figure grows steadily. It follows the floor of each span of samples, which spikes do
/// not move, and asks that each of the last spans rose about as much as the others. Spans of
/// several lengths find a fast leak soon and a slow one too, in constant memory.
class GrowthDetector {
 public:
  static constexpr int rises = 6;
  /// The samples in the shortest time over which growth is found.
  static constexpr int window = rises * 10;

  struct Growth {
    double from = 0;
    double to = 0;
    double seconds = 0;
  };

  /// A rise of less than `least`, or than 1%, is noise.
  explicit GrowthDetector(double least) : least_(least) {}

  /// Samples come at even intervals. What comes with more `users`, such as cameras, is no leak.
  void add(Clock::time_point now, double value, std::size_t users);
  std::optional<Growth> growth() const;

 private:
  struct Span {
    Clock::time_point start;
    double floor = 0;
    std::size_t most_users = 0;
  };
  struct Scale {
    Span open;
    int samples = 0;
    std::deque<Span> spans;
  };

  bool is_steady(const std::deque<Span>& spans) const;

  double least_;
  std::array<Scale, 5> scales_;  ///< Each one's spans are four times as long as the last's.
};

}  // namespace framewell::health
