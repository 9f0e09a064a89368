#pragma once

#include <chrono>
#include <optional>

namespace framewell::server {

/// Which frames become previews. It is plain policy, and is given the time.
///
/// A camera that is due books the next free turn, and its first frame from then on is taken. So
/// cameras go round evenly whatever their frame rates, and none holds a frame while it waits.
class PreviewTurns {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::milliseconds camera_interval{100};

  /// One camera's.
  struct Place {
    Clock::time_point due;
    std::optional<Clock::time_point> turn;
  };

  /// All previews together get the time of so many cores.
  explicit PreviewTurns(double cores) : cores_(cores) {}

  /// Whether the camera's frame of this moment is taken.
  bool take(Place& place, Clock::time_point now);
  /// How long a preview took.
  void measure(Clock::duration cost);

 private:
  double cores_;
  std::chrono::duration<double> cost_ = std::chrono::milliseconds(5);
  Clock::time_point next_free_;
};

}  // namespace framewell::server
