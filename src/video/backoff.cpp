#include "video/backoff.hpp"

#include <algorithm>

namespace framewell::video {

Seconds Backoff::next(Seconds streamed) {
  limit_ = std::min(streamed >= steady ? first : std::max(first, 2 * limit_), longest_);
  return limit_ * std::uniform_real_distribution(0.5, 1.0)(random_);
}

}  // namespace framewell::video
