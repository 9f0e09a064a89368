#pragma once

#include <optional>

namespace framewell::schedule {

/// Thins frames to a rate. Each is measured against an even timetable and not against the frame
/// before, so jitter neither lowers the rate nor costs a camera that is within it any frame.
class RateCap {
 public:
  explicit RateCap(double frames_per_second) : period_(1 / frames_per_second) {}

  /// `time` is in seconds. One that lies far back starts the timetable again.
  bool passes(double time);

 private:
  double period_;
  std::optional<double> last_;
  std::optional<double> usual_gap_;
  double due_ = 0;
};

}  // namespace framewell::schedule
