#include "engine/shape_cache.hpp"

#include <algorithm>

namespace framewell {
namespace {

/// For a program's own bookkeeping, so that even those that hold no buffer are bounded.
constexpr std::int64_t least_program_bytes = 64 << 10;

}  // namespace

void ShapeCache::exempt(const Program& program) {
  const std::lock_guard lock(mutex_);
  for (const auto& holding : program.executable->holdings()) ++holders_[holding.first];
}

std::shared_ptr<const Program> ShapeCache::find(const Need& item) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(entries_, item, &Entry::item);
  if (found == entries_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found);
  return found->program;
}

void ShapeCache::add(const Need& item, std::shared_ptr<const Program> program) {
  Holdings holdings = program->executable->holdings();
  holdings[program.get()] = least_program_bytes;
  std::list<Entry> evicted;
  const std::lock_guard lock(mutex_);
  for (const auto& [what, bytes] : holdings) {
    if (holders_[what]++ == 0) bytes_ += bytes;
  }
  entries_.push_front({item, std::move(program), std::move(holdings)});
  evicted = evict_down_to(budget_, 1);
}

bool ShapeCache::clear() {
  std::list<Entry> evicted;
  const std::lock_guard lock(mutex_);
  evicted = evict_down_to(0, 0);
  return !evicted.empty();
}

std::list<ShapeCache::Entry> ShapeCache::evict_down_to(std::int64_t bytes, std::size_t fewest) {
  std::list<Entry> evicted;
  while (bytes_ > bytes && entries_.size() > fewest) {
    evicted.splice(evicted.end(), entries_, std::prev(entries_.end()));
    evicted_captures_ += evicted.back().program->executable->captures();
    for (const auto& [what, size] : evicted.back().holdings) {
      if (--holders_[what] > 0) continue;
      holders_.erase(what);
      bytes_ -= size;
    }
  }
  return evicted;
}

void ShapeCache::add_stats(EngineStats& stats) const {
  const std::lock_guard lock(mutex_);
  stats.cached_shapes = std::ssize(entries_);
  stats.cached_shape_bytes = bytes_;
  stats.captures += evicted_captures_;
  for (const Entry& entry : entries_) stats.captures += entry.program->executable->captures();
}

}  // namespace framewell
