#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "video/ffmpeg.hpp"
#include "video/lag.hpp"

namespace framewell::video {

/// Moves packets' stamps so that they count on where a file or a camera's clock starts again.
class Splicer {
 public:
  /// `reordering` is how many pictures a decoder holds back to put them in order.
  Splicer(AVRational time_base, Seconds period, int reordering);

  /// The next packet follows the last one, whatever its stamp.
  void cut() { cut_ = true; }
  /// Returns the stream's time from the packet before, which is even where there are B-frames.
  Seconds place(AVPacket& packet);

 private:
  Seconds step_to(std::int64_t stamp);

  double tick_;
  Seconds period_;
  std::int64_t period_ticks_;
  int reordering_;
  bool cut_ = false;
  std::int64_t offset_ = 0;
  std::optional<std::int64_t> latest_;
  std::int64_t latest_duration_ = 0;
  std::multiset<std::int64_t> held_;
  std::optional<std::int64_t> position_;
};

}  // namespace framewell::video
