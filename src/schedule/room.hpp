#pragma once

#include <optional>

namespace framewell::schedule {

/// How many frames may be on their way through one model on one GPU: enough to fill its batches,
/// and for cameras few enough that its measured cost keeps them young.
class Room {
 public:
  /// Two that run, and one that forms.
  static constexpr int batches = 3;
  /// Batches are kept to this, unless a lone request takes nearly as long.
  static constexpr double batch_ms = 10;
  /// A slow model's room holds no more work than this, unless two of its batches are more.
  static constexpr double work_ms = 60;
  /// So that one frame's copying overlaps another's computing.
  static constexpr int least_frames = 2;

  /// With `regions`, a frame holds its place through the earlier stages too, so there may be more.
  Room(int max_batch, bool regions) : max_batch_(max_batch), regions_(regions) {}

  /// Once for each request, with its whole batch's size and time.
  void measure(int batch, double ms);
  /// Once for each frame.
  void count_requests(int requests);

  int frames(bool for_cameras) const;

 private:
  double allowed_ms() const;

  int max_batch_;
  bool regions_;
  std::optional<double> affordable_;  ///< The size of batch that takes the time allowed.
  std::optional<double> lone_ms_;
  std::optional<double> requests_per_frame_;
};

}  // namespace framewell::schedule
