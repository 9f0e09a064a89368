#pragma once

#include <cstdint>
#include <random>

#include "video/lag.hpp"

namespace framewell::video {

/// How long to wait before a camera is tried again. The limit doubles with each failure, and a
/// wait is drawn from its upper half, so that cameras that failed together do not return together.
class Backoff {
 public:
  static constexpr Seconds first{0.5};
  /// A connection that gave frames for this long starts the doubling again. One that fails sooner
  /// does not, so a camera that hangs up after each frame is not hammered.
  static constexpr Seconds steady{10};

  Backoff(Seconds longest, std::uint32_t seed) : longest_(longest), random_(seed) {}

  /// `streamed` is the time from the failed connection's first frame to its last.
  Seconds next(Seconds streamed);

 private:
  Seconds longest_;
  Seconds limit_{0};
  std::minstd_rand random_;
};

}  // namespace framewell::video
