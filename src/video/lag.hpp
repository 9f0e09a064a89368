#pragma once

#include "core/clock.hpp"

/// How far a live source is behind, and what it then skips. They are given every time.
namespace framewell::video {

using Seconds = std::chrono::duration<double>;

inline Deadline after(Deadline start, Seconds time) {
  return start + std::chrono::round<Clock::duration>(time);
}

/// When each packet of a file is due, if it is played as a camera.
class Schedule {
 public:
  explicit Schedule(Deadline start) : start_(start) {}

  /// `step` is the stream's time from the packet before.
  Deadline advance(Seconds step) { return after(start_, played_ += step); }

 private:
  Deadline start_;
  Seconds played_{0};
};

/// Estimates how much of a camera's video waits in the network's buffers, which cannot be seen.
///
/// It grows by the time spent away from the connection, and shrinks by the video that is taken.
/// Having to wait for packets shows that there is none, so neither drift nor a burst looks like
/// lag.
class Backlog {
 public:
  explicit Backlog(Deadline start) : last_(start) {}

  /// For a packet that was `asked` for and `given`, and is `step` after the one before.
  Seconds take(Deadline asked, Deadline given, Seconds step);

 private:
  Deadline last_;
  Seconds lag_{0};
  int waits_ = 0;  ///< In a row.
};

/// Shuts when the lag passes its limit, and opens at a key frame that has nearly caught up.
class KeyGate {
 public:
  explicit KeyGate(Seconds max_lag) : max_lag_(max_lag) {}

  bool admits(bool key, Seconds lag);

 private:
  Seconds max_lag_;
  bool open_ = true;
};

}  // namespace framewell::video
