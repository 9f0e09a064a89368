#include "server/cameras/preview_turns.hpp"

#include <algorithm>

namespace framewell::server {

bool PreviewTurns::take(Place& place, Clock::time_point now) {
  if (now < place.due) return false;
  if (!place.turn) {
    // Time that went unused is kept for a moment, since a batch's results come together.
    place.turn = std::max(next_free_, now - camera_interval);
    next_free_ = *place.turn + std::chrono::duration_cast<Clock::duration>(cost_ / cores_);
  }
  if (now < *place.turn) return false;
  place.turn.reset();
  // From when it was due, or a frame that is a little early would halve the rate.
  place.due = std::max(place.due + camera_interval, now);
  return true;
}

void PreviewTurns::measure(Clock::duration cost) {
  constexpr int averaged = 16;
  cost_ += (cost - cost_) / averaged;
}

}  // namespace framewell::server
