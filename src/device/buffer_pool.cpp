#include "device/buffer_pool.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>

namespace framewell {
namespace {

/// Blocks move between lists by splicing, which neither allocates nor throws.
using Blocks = std::list<Block>;

bool finished(const Block& block) noexcept {
  try {
    return block.written().done();
  } catch (...) {
    return false;  // The next use of the device reports its failure.
  }
}

}  // namespace

Block::Block(Device& device, MemoryKind kind, std::int64_t bytes, const MemoryTag& tag)
    : device_(device.shared_from_this()),
      buffer_(device.allocate(kind, bytes, tag)),
      written_(device.make_event()) {}

Block::~Block() {
  if (size() > 0) device_->settle(*written_);
}

void Block::drop_source() noexcept {
  if (!source_) return;
  device_->settle(*written_);
  if (!device_->hung()) source_.reset();
}

/// The idle blocks, by size. Nothing is allocated, freed or waited for under its lock.
class BufferPool::Shelves {
 public:
  /// A block of this size if there is one. It is unfinished only where too many are.
  Blocks lend(std::int64_t size) {
    Blocks lent;
    Blocks unwanted;
    const std::lock_guard lock(mutex_);
    Shelf& shelf = shelves_[size];
    shelf.asked_at = ++requests_;
    auto block = std::find_if(shelf.idle.begin(), shelf.idle.end(), finished);
    if (block == shelf.idle.end() && std::ssize(shelf.idle) >= max_unfinished) --block;
    if (block != shelf.idle.end()) {
      lent.splice(lent.end(), shelf.idle, block);
      idle_bytes_ -= size;
    }
    ++shelf.lent;
    lent_bytes_ += size;
    peak_lent_bytes_ = std::max(peak_lent_bytes_, lent_bytes_);
    clear_out(unwanted);
    return lent;
  }

  /// Ends a loan. `lent` is empty where the block could not be made.
  void take_back(std::int64_t size, Blocks& lent) noexcept {
    const std::lock_guard lock(mutex_);
    Shelf& shelf = shelves_.find(size)->second;
    --shelf.lent;
    lent_bytes_ -= size;
    idle_bytes_ += size * std::ssize(lent);
    shelf.idle.splice(shelf.idle.begin(), lent);
  }

 private:
  struct Shelf {
    Blocks idle;  ///< The latest first.
    int lent = 0;
    std::int64_t asked_at = 0;
  };

  bool too_large() const { return idle_bytes_ + lent_bytes_ > 2 * peak_lent_bytes_ + spare_bytes; }

  /// Empties shelves, starting with the one that was asked for longest ago.
  void clear_out(Blocks& unwanted) {
    for (std::int64_t after = 0;;) {
      auto oldest = shelves_.end();
      for (auto shelf = shelves_.begin(); shelf != shelves_.end(); ++shelf) {
        const std::int64_t asked_at = shelf->second.asked_at;
        if (asked_at <= after || asked_at == requests_) continue;
        if (oldest == shelves_.end() || asked_at < oldest->second.asked_at) oldest = shelf;
      }
      if (oldest == shelves_.end()) return;
      auto& [size, shelf] = *oldest;
      after = shelf.asked_at;
      if (requests_ - after < forget_after && !too_large()) return;

      for (auto next = shelf.idle.begin(); next != shelf.idle.end();) {
        const auto block = next++;
        if (!finished(*block)) continue;
        unwanted.splice(unwanted.end(), shelf.idle, block);
        idle_bytes_ -= size;
      }
      if (shelf.idle.empty() && shelf.lent == 0) shelves_.erase(oldest);
    }
  }

  std::mutex mutex_;
  std::map<std::int64_t, Shelf> shelves_;
  std::int64_t requests_ = 0;
  std::int64_t idle_bytes_ = 0;
  std::int64_t lent_bytes_ = 0;
  std::int64_t peak_lent_bytes_ = 0;
};

BufferPool::BufferPool(std::shared_ptr<Device> device, MemoryKind kind, MemoryTag tag)
    : device_(std::move(device)),
      kind_(kind),
      tag_(std::move(tag)),
      shelves_(std::make_shared<Shelves>()) {}

std::shared_ptr<Block> BufferPool::take(std::int64_t bytes) {
  struct Lease {
    std::weak_ptr<Shelves> home;
    std::int64_t size = 0;
    Blocks block;

    ~Lease() {
      if (!block.empty()) block.front().drop_source();
      if (const auto shelves = home.lock()) shelves->take_back(size, block);
    }
  };

  const auto lease = std::make_shared<Lease>();
  lease->size = size_class(bytes);
  lease->block = shelves_->lend(lease->size);
  lease->home = shelves_;
  if (lease->block.empty()) lease->block.emplace_back(*device_, kind_, lease->size, tag_);
  Block& block = lease->block.front();
  block.written().wait();
  return {lease, &block};
}

}  // namespace framewell
