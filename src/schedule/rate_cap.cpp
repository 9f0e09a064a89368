#include "schedule/rate_cap.hpp"

#include <algorithm>

namespace framewell::schedule {

bool RateCap::passes(double time) {
  if (!last_ || time < *last_ - period_) {
    due_ = time;
  } else {
    const double last_gap = std::clamp(time - *last_, 0.0, period_);
    usual_gap_ = usual_gap_ ? *usual_gap_ + (last_gap - *usual_gap_) / 16 : last_gap;
  }
  last_ = time;
  const double gap = usual_gap_.value_or(0);
  // The frame nearest to its place in the timetable takes it.
  if (time + gap / 2 < due_) return false;
  // Only a pause moves the timetable, and no frame that is merely late.
  due_ = std::max(due_, time - 1.5 * gap) + period_;
  return true;
}

}  // namespace framewell::schedule
