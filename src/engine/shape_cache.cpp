#include "engine/shape_cache.hpp"

#include <algorithm>
#include <unordered_set>

namespace framewell {
namespace {

/// For a program's own bookkeeping.
constexpr std::int64_t least_program_bytes = 64 << 10;

/// Each request looks through them.
constexpr std::size_t most_programs = 1024;

}  // namespace

void ShapeCache::exempt(std::shared_ptr<const Program> program) {
  const std::lock_guard changing(changing_);
  exempt_.push_back(std::move(program));
}

std::shared_ptr<const Program> ShapeCache::find(const Need& item) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(entries_, item, &Entry::item);
  if (found == entries_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found);
  return found->program;
}

void ShapeCache::add(const Need& item, std::shared_ptr<const Program> program) {
  const std::lock_guard changing(changing_);
  // All is counted afresh, since a program that has met an overflow holds other things.
  std::unordered_set<const void*> counted;
  const auto count = [&](const Program& holder) {
    std::int64_t bytes = least_program_bytes;
    for (const auto& [what, size] : holder.executable->holdings()) {
      if (counted.insert(what).second) bytes += size;
    }
    return bytes;
  };
  for (const auto& lasting : exempt_) count(*lasting);
  std::int64_t bytes = count(*program);
  // Most of a large shape is weights and blocks that the others share, and evicting would not free.
  std::int64_t room = budget_ - std::min(bytes, budget_ / 2);

  const std::vector<Entry> older = snapshot();
  std::size_t kept = 0;
  for (; kept < std::min(older.size(), most_programs - 1); ++kept) {
    const std::int64_t more = count(*older[kept].program);
    if (more > room) break;
    room -= more;
    bytes += more;
  }
  const std::lock_guard lock(mutex_);
  evict(std::span(older).subspan(kept));
  bytes_ = bytes;
  entries_.push_front({item, std::move(program)});
}

bool ShapeCache::clear() {
  const std::lock_guard changing(changing_);
  const std::vector<Entry> all = snapshot();
  const std::lock_guard lock(mutex_);
  evict(all);
  bytes_ = 0;
  return !all.empty();
}

void ShapeCache::evict(std::span<const Entry> leaving) {
  for (const Entry& entry : leaving) {
    evicted_captures_ += entry.program->executable->captures();
    entries_.erase(std::ranges::find(entries_, entry.program, &Entry::program));
  }
}

std::vector<ShapeCache::Entry> ShapeCache::snapshot() const {
  const std::lock_guard lock(mutex_);
  return {entries_.begin(), entries_.end()};
}

void ShapeCache::add_stats(EngineStats& stats) const {
  const std::lock_guard lock(mutex_);
  stats.cached_shapes += std::ssize(entries_);
  stats.cached_shape_bytes += bytes_;
  stats.captures += evicted_captures_;
  for (const Entry& entry : entries_) stats.captures += entry.program->executable->captures();
}

}  // namespace framewell
