#include "video/skips.hpp"

#include <utility>

namespace framewell::video {

void Skips::skip(Stamp stamp) {
  skipping_ = true;
  if (stamp) {
    missing_.insert(*stamp);
  } else {
    ++unstamped_;
  }
}

void Skips::send(Stamp stamp) {
  if (std::exchange(skipping_, false)) resumed_at_ = stamp;
  if (resumed_at_ && stamp) missing_.insert(*stamp);
}

std::int64_t Skips::count_before(Stamp stamp) {
  if (!stamp || (resumed_at_ && *stamp >= *resumed_at_)) resumed_at_.reset();
  if (const auto itself = stamp ? missing_.find(*stamp) : missing_.end();
      itself != missing_.end()) {
    missing_.erase(itself);
  }
  const std::int64_t before = uncounted();
  missing_.erase(missing_.begin(), stamp ? missing_.upper_bound(*stamp) : missing_.end());
  unstamped_ = 0;
  return before - uncounted();
}

}  // namespace framewell::video
