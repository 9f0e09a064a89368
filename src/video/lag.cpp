#include "video/lag.hpp"

#include <algorithm>
#include <utility>

namespace framewell::video {

Seconds Backlog::take(Deadline asked, Deadline given, Seconds step) {
  // A packet that is there already takes microseconds, but one slow read may be a busy CPU.
  constexpr std::chrono::milliseconds wait{2};
  constexpr int waits_when_empty = 3;
  // A longer step is a jump of the camera's clock, or a pause, and says nothing of the buffers.
  constexpr Seconds longest_step{5};
  // A camera's clock may run this much too fast. An estimate that errs high is put right by the
  // waits, while one that erred low would let a backlog grow unseen.
  constexpr double drift = 0.02;

  const Seconds away = asked - std::exchange(last_, given);
  const Seconds waited = given - asked;
  waits_ = waited >= wait ? std::min(waits_ + 1, waits_when_empty) : 0;
  lag_ += away - waited - (step <= longest_step ? step * (1 - drift) : Seconds(0));
  if (lag_ < Seconds(0) || waits_ == waits_when_empty) lag_ = Seconds(0);
  return lag_;
}

bool KeyGate::admits(bool key, Seconds lag) {
  open_ = open_ ? lag <= max_lag_ : key && lag <= max_lag_ / 4;
  return open_;
}

}  // namespace framewell::video
