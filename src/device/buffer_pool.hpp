#pragma once

#include <memory>

#include "device/device.hpp"

namespace framewell {

/// A buffer with the event of its last write, which its destructor waits for.
class Block {
 public:
  Block(Device& device, MemoryKind kind, std::int64_t bytes, const MemoryTag& tag);
  ~Block();

  std::byte* data() const noexcept { return buffer_.data(); }
  std::int64_t size() const noexcept { return buffer_.size(); }
  Event& written() const noexcept { return *written_; }

  /// Keeps what the write reads from, for as long as the block is lent.
  void keep_source(std::shared_ptr<const void> source) noexcept { source_ = std::move(source); }
  /// Waits for the write, if there is a source.
  void drop_source() noexcept;

 private:
  std::shared_ptr<Device> device_;
  Buffer buffer_;
  std::unique_ptr<Event> written_;
  std::shared_ptr<const void> source_;
};

/// Reuses blocks of any size, so that a steady load allocates nothing. Safe from any thread, and
/// blocks may outlive it.
class BufferPool {
 public:
  /// Idle blocks are freed once this many requests in a row were for other sizes.
  static constexpr std::int64_t forget_after = 512;
  /// They are also freed to keep the pool within twice the most that was ever lent, plus this.
  static constexpr std::int64_t spare_bytes = 64 << 20;
  /// With this many blocks of a size given back but still being written, a request waits for one.
  static constexpr int max_unfinished = 16;

  BufferPool(std::shared_ptr<Device> device, MemoryKind kind, MemoryTag tag);

  /// At least `bytes`, with no write in flight; zero gives just an event. The block comes back
  /// when the last copy of the pointer goes, so readers hold one until their work has ended.
  std::shared_ptr<Block> take(std::int64_t bytes);

 private:
  class Shelves;

  std::shared_ptr<Device> device_;
  MemoryKind kind_;
  MemoryTag tag_;
  std::shared_ptr<Shelves> shelves_;
};

}  // namespace framewell
