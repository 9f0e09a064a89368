#include "backend/commons.hpp"

#include <algorithm>

namespace framewell {

std::shared_ptr<void> Commons::share_any(const std::string& key,
                                         const std::function<std::shared_ptr<void>()>& make) {
  std::unique_lock lock(mutex_);
  if (entries_.size() > 2 * entries_after_sweep_) {
    std::erase_if(entries_, [](const auto& each) {
      return each.second.use_count() == 1 && each.second->thing.expired();
    });
    entries_after_sweep_ = entries_.size();
  }
  std::shared_ptr<Entry>& listed = entries_[key];
  if (!listed) listed = std::make_shared<Entry>();
  const std::shared_ptr<Entry> entry = listed;
  lock.unlock();

  const std::lock_guard making(entry->making);
  if (std::shared_ptr<void> thing = entry->thing.lock()) return thing;
  std::shared_ptr<void> thing = make();
  const std::lock_guard against_a_sweep(mutex_);
  entry->thing = thing;
  return thing;
}

std::shared_ptr<const Buffer> Commons::block(Device& device, MemoryKind kind, int slot,
                                             std::int64_t bytes, const MemoryTag& tag) {
  const std::lock_guard lock(blocks_mutex_);
  auto& rising = blocks_[{kind, tag.purpose, slot}];
  std::erase_if(rising, [](const auto& each) { return each.expired(); });
  std::int64_t largest = 0;
  for (const auto& each : rising) {
    std::shared_ptr<const Buffer> found = each.lock();
    if (found && found->size() >= bytes) return found;
    if (found) largest = found->size();
  }
  // So that shapes that keep growing hold, in all, three times the last block at most.
  auto made = std::make_shared<const Buffer>(
      device.allocate(kind, std::max(bytes, largest + largest / 2), tag));
  rising.push_back(made);
  return made;
}

void Turns::lock() {
  std::unique_lock lock(mutex_);
  const std::uint64_t ticket = issued_++;
  changed_.wait(lock, [&] { return serving_ == ticket; });
}

void Turns::unlock() {
  const std::lock_guard lock(mutex_);
  ++serving_;
  changed_.notify_all();
}

}  // namespace framewell
