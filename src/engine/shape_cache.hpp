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
  void exempt(const Program& program);

  /// Null where it has none.
  std::shared_ptr<const Program> find(const Need& item);
  /// The latest stays, whatever it holds.
  void add(const Need& item, std::shared_ptr<const Program> program);
  /// Returns whether it had any.
  bool clear();

  void add_stats(EngineStats& stats) const;

 private:
  struct Entry {
    Need item;
    std::shared_ptr<const Program> program;
    Holdings holdings;
  };

  /// Returns what it took out, which is best freed after the unlock: that may wait for the GPU.
  std::list<Entry> evict_down_to(std::int64_t bytes, std::size_t fewest);

  const std::int64_t budget_;
  mutable std::mutex mutex_;
  std::list<Entry> entries_;  ///< The latest first.
  std::map<const void*, int> holders_;
  std::int64_t bytes_ = 0;
  std::int64_t evicted_captures_ = 0;
};

}  // namespace framewell
