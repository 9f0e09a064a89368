#include "server/models/backlog.hpp"

namespace framewell::server {

Backlog::Share Backlog::take(std::int64_t amount, std::int64_t limit, int priority) const {
  {
    const std::lock_guard lock(counts_->mutex);
    auto& counts = counts_->by_priority;
    for (auto each = counts.lower_bound(priority); each != counts.end(); ++each)
      limit -= each->second;
    if (amount > limit) return nullptr;
    counts[priority] += amount;
  }
  return {counts_.get(), [counts = counts_, amount, priority](const void*) {
            const std::lock_guard lock(counts->mutex);
            counts->by_priority.at(priority) -= amount;
          }};
}

std::int64_t Backlog::taken() const {
  const std::lock_guard lock(counts_->mutex);
  std::int64_t sum = 0;
  for (const auto& [priority, amount] : counts_->by_priority) sum += amount;
  return sum;
}

}  // namespace framewell::server
