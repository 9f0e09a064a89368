#include "health/crowds.hpp"

namespace framewell::health {

void Crowds::Crowd::advance(Clock::time_point now) {
  // Threads read the clock before they take the lock, so times may come out of order.
  if (now <= time) return;
  batch_ticks += static_cast<std::uint64_t>((now - time).count()) * batches;
  time = now;
}

Crowds::Entry Crowds::enter(int gpu, Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  Crowd& crowd = crowds_[gpu];
  crowd.advance(now);
  ++crowd.batches;
  return {gpu, crowd.time, crowd.batch_ticks};
}

double Crowds::leave(const Entry& entry, Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  Crowd& crowd = crowds_.at(entry.gpu);
  crowd.advance(now);
  --crowd.batches;
  if (crowd.time == entry.time) return 1;
  return static_cast<double>(crowd.batch_ticks - entry.batch_ticks) /
         static_cast<double>((crowd.time - entry.time).count());
}

}  // namespace framewell::health
