#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "device/device.hpp"

namespace framewell {

/// What all the shapes of one model share. It owns none of it: a thing goes with the last
/// executable that holds it. Safe from any thread.
class Commons {
 public:
  /// The thing of this key, which must always have one type. Of callers that want it at once, one
  /// makes it and the others wait.
  template <typename T>
  std::shared_ptr<T> share(const std::string& key,
                           const std::function<std::shared_ptr<T>()>& make) {
    return std::static_pointer_cast<T>(share_any(key, make));
  }

  /// At least `bytes`, which other shapes overwrite between this one's batches on that slot.
  /// Graphs hold addresses, so a block cannot grow: a larger need starts a new one.
  std::shared_ptr<const Buffer> block(Device& device, MemoryKind kind, int slot, std::int64_t bytes,
                                      const MemoryTag& tag);

 private:
  struct Entry {
    std::mutex making;
    std::weak_ptr<void> thing;
  };

  std::shared_ptr<void> share_any(const std::string& key,
                                  const std::function<std::shared_ptr<void>()>& make);

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Entry>> entries_;
  std::size_t entries_after_sweep_ = 0;
  std::mutex blocks_mutex_;
  std::map<std::tuple<MemoryKind, MemoryPurpose, int>, std::vector<std::weak_ptr<const Buffer>>>
      blocks_;
};

/// A mutex that serves in order of arrival, so that a busy slot cannot starve a warm-up.
class Turns {
 public:
  void lock();
  void unlock();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t issued_ = 0;
  std::uint64_t serving_ = 0;
};

}  // namespace framewell
