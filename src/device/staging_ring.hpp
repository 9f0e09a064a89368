#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

#include "device/staging.hpp"

namespace framewell {

/// A stream and two pinned chunks, so that the host works on one while the other crosses the bus.
class Lane {
 public:
  /// Large enough to hide the cost of a call, and small enough to stay in the CPU's cache.
  static constexpr std::int64_t chunk_bytes = 1 << 20;

  /// Writes the part of the whole that starts at `offset`.
  using Fill = std::function<void(std::int64_t offset, std::span<std::byte> part)>;

  Lane(Device& device, const MemoryTag& tag);

  Stream& stream() noexcept { return *stream_; }

  /// Returns once `fill` has given every byte; the last of them are still on their way.
  void upload(std::byte* to, std::int64_t bytes, const Fill& fill);
  /// Returns once `to` is written.
  void download(const std::byte* from, std::span<std::byte> to);

 private:
  std::array<Staging, 2> chunks_;
  int next_ = 0;
  std::unique_ptr<Stream> stream_;
};

/// Lends each thread a lane of its own, so that no lock is held during a copy or a wait. Lanes are
/// made as threads come to need them.
class StagingRing {
 public:
  /// Eight threads' copies are enough to fill the bus.
  static constexpr int max_lanes = 8;

  struct Return {
    StagingRing* ring;
    void operator()(Lane* lane) const noexcept;
  };
  using Lease = std::unique_ptr<Lane, Return>;

  StagingRing(std::shared_ptr<Device> device, MemoryTag tag);

  /// Waits while every lane is lent.
  Lease take(Deadline deadline = gpu_deadline());
  /// Makes every lane now.
  void reserve();

 private:
  /// Call it with the lock held; it lets go of it meanwhile.
  void add_lane(std::unique_lock<std::mutex>& lock);

  std::shared_ptr<Device> device_;
  MemoryTag tag_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::unique_ptr<Lane>> idle_;
  int lanes_ = 0;
};

}  // namespace framewell
