#include "schedule/batch_costs.hpp"

#include <algorithm>
#include <bit>

namespace framewell::schedule {
namespace {

/// A deviation counts this often, since a batch that ends too late was run for nothing.
constexpr int caution = 3;
constexpr int smoothing = 8;

std::size_t doublings(std::int64_t size) {
  return std::bit_width(static_cast<std::uint64_t>(size - 1));
}

}  // namespace

void BatchCosts::record(std::int64_t size, Clock::duration taken) {
  const std::size_t index = doublings(size);
  if (index >= by_doubling_.size()) by_doubling_.resize(index + 1);
  Estimate& own = by_doubling_[index];
  if (own.mean == Clock::duration::zero()) own.mean = taken;
  // One long pause, as for a compilation, says little about the next batch.
  const Clock::duration error = std::min(taken - own.mean, own.mean);
  own.mean += error < -own.mean / 2 ? error / 2 : error / smoothing;
  own.spread += (std::chrono::abs(error) - own.spread) / smoothing;
  own.spread = std::min(own.spread, own.mean / 2);

  // A size that looks too slow is no longer run, so the others must bring its figure down.
  for (std::size_t other = 0; other < by_doubling_.size(); ++other) {
    const std::int64_t times = std::int64_t{1} << (std::max(other, index) - index);
    Estimate& estimate = by_doubling_[other];
    estimate.mean = std::min(estimate.mean, own.mean * times);
    if (times > 1) estimate.spread = std::min(estimate.spread, own.spread * times);
  }
}

Clock::duration BatchCosts::of(std::int64_t size) const {
  for (std::size_t index = std::min(doublings(size) + 1, by_doubling_.size()); index-- > 0;) {
    const Estimate& estimate = by_doubling_[index];
    if (estimate.mean > Clock::duration::zero()) return estimate.mean + caution * estimate.spread;
  }
  return {};
}

}  // namespace framewell::schedule
