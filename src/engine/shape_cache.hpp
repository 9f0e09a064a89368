#pragma once

#include <list>
#include <mutex>

#include <framewell/engine.hpp>

#include "engine/program.hpp"

namespace framewell {

/// The programs that were compiled after the load. Those used longest ago go once all of them
/// together hold more than a budget. Safe from any thread.
class ShapeCache {
 public:
  explicit ShapeCache(std::int64_t budget) : budget_(budget) {}

  /// What a program that stays for good holds is no cost of the cache's.
  void exempt(std::shared_ptr<const Program> program);

  /// Null where it has none.
  std::shared_ptr<const Program> find(const Need& item);
  /// The latest stays, whatever it holds, and leaves the others at least half of the budget.
  void add(const Need& item, std::shared_ptr<const Program> program);
  /// Returns whether it had any.
  bool clear();

  void add_stats(EngineStats& stats) const;

 private:
  struct Entry {
    Need item;
    std::shared_ptr<const Program> program;
  };

  /// Under `mutex_`. The caller's copies free them after the unlock: that may wait for the GPU.
  void evict(std::span<const Entry> leaving);
  std::vector<Entry> snapshot() const;

  const std::int64_t budget_;
  std::mutex changing_;  ///< Held while the holdings are counted, which `find` does not wait for.
  std::vector<std::shared_ptr<const Program>> exempt_;

  mutable std::mutex mutex_;
  std::list<Entry> entries_;  ///< The latest first.
  std::int64_t bytes_ = 0;
  std::int64_t evicted_captures_ = 0;
};

}  // namespace framewell
