#include "health/growth.hpp"

#include <algorithm>

namespace framewell::health {

void GrowthDetector::add(Clock::time_point now, double value, std::size_t users) {
  int length = window / rises;
  for (Scale& scale : scales_) {
    if (scale.samples++ == 0) scale.open = {now, value, users};
    scale.open.floor = std::min(scale.open.floor, value);
    scale.open.most_users = std::max(scale.open.most_users, users);
    if (scale.samples == length) {
      scale.samples = 0;
      scale.spans.push_back(scale.open);
      if (scale.spans.size() > rises + 1) scale.spans.pop_front();
    }
    length *= 4;
  }
}

bool GrowthDetector::is_steady(const std::deque<Span>& spans) const {
  if (spans.size() <= rises || spans.back().most_users > spans.front().most_users) return false;
  const double rise = spans.back().floor - spans.front().floor;
  if (rise < std::max(least_, spans.back().floor / 100)) return false;
  // A step leaves most spans level, and a cache that fills leaves the last ones so.
  for (int i = 0; i < rises; ++i) {
    if (spans[i + 1].floor - spans[i].floor < rise / rises / 2) return false;
  }
  return true;
}

std::optional<GrowthDetector::Growth> GrowthDetector::growth() const {
  for (const Scale& scale : scales_) {
    if (!is_steady(scale.spans)) continue;
    const Span& first = scale.spans.front();
    const Span& last = scale.spans.back();
    // Long spans are slow to show that it has since been given back.
    if (scales_[0].spans.back().floor < last.floor) continue;
    return Growth{first.floor, last.floor, seconds(last.start - first.start)};
  }
  return std::nullopt;
}

}  // namespace framewell::health
