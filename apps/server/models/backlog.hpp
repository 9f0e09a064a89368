#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

namespace framewell::server {

/// Counts the work that requests have under way. Safe from any thread.
class Backlog {
 public:
  /// Its amount counts until it goes, which may be after the backlog.
  using Share = std::shared_ptr<const void>;

  /// Null if it would pass `limit`. Work of a lower priority does not count, as that makes way.
  Share take(std::int64_t amount, std::int64_t limit, int priority = 0) const;
  std::int64_t taken() const;

 private:
  struct Counts {
    std::mutex mutex;
    std::map<int, std::int64_t> by_priority;
  };

  std::shared_ptr<Counts> counts_ = std::make_shared<Counts>();
};

}  // namespace framewell::server
