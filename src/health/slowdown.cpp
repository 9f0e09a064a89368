#include "health/slowdown.hpp"

#include <fmt/core.h>

namespace framewell::health {
namespace {

/// With fewer in a period the device is all but idle, and may have lowered its clocks for that.
constexpr int fewest_batches = 8;

bool is_most(int part, int whole) { return part >= 0.75 * whole; }

}  // namespace

void SlowdownDetector::add(Clock::time_point now, const Sample& sample) {
  close_period(now);
  if (period_.batches++ == 0) period_.start = now;
  // Halfway back, so that a time near the limit does not raise and clear by turns.
  if (sample.ms <= (1 + ratio_) / 2 * sample.usual_ms) ++period_.normal;
  if (sample.ms <= ratio_ * sample.usual_ms) return;
  if (period_.slow++ == 0) period_.first_slow = now;
  period_.last_slow = now;
  Sample& sum = period_.slow_sum;
  sum = {sum.ms + sample.ms, sum.usual_ms + sample.usual_ms, sum.crowd + sample.crowd,
         sample.padded_size};
}

void SlowdownDetector::close_period(Clock::time_point now) {
  if (period_.batches == 0 || milliseconds(now - period_.start) < period_ms_) return;
  if (period_.batches >= fewest_batches) {
    const bool lasting = milliseconds(period_.last_slow - period_.first_slow) >= period_ms_ / 2;
    if (lasting && is_most(period_.slow, period_.batches)) verdict_ = period_;
    if (is_most(period_.normal, period_.batches)) verdict_.reset();
  }
  period_ = {};
}

std::optional<HealthEvent> SlowdownDetector::find(Clock::time_point now, const std::string& model,
                                                  int gpu) {
  close_period(now);
  if (!verdict_) return std::nullopt;
  const Sample& sum = verdict_->slow_sum;
  const double slow = verdict_->slow;
  return HealthEvent{
      .kind = EventKind::slowdown,
      .subject = model,
      .gpu = gpu,
      .message = fmt::format("{} has slowed {:.1f} times: its batches take {:.2f} ms, not {:.2f}",
                             model, sum.ms / sum.usual_ms, sum.ms / slow, sum.usual_ms / slow),
      .evidence = {{"ratio", sum.ms / sum.usual_ms},
                   {"network_ms", sum.ms / slow},
                   {"usual_ms", sum.usual_ms / slow},
                   {"batches", slow},
                   {"batch_size", sum.padded_size},
                   {"batches_in_flight", sum.crowd / slow}}};
}

}  // namespace framewell::health
