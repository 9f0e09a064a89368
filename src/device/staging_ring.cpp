#include "device/staging_ring.hpp"

#include <algorithm>
#include <cstring>

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell {

Lane::Lane(Device& device, const MemoryTag& tag)
    : chunks_{Staging(device, chunk_bytes, tag), Staging(device, chunk_bytes, tag)},
      stream_(device.make_stream()) {}

void Lane::upload(std::byte* to, std::int64_t bytes, const Fill& fill) {
  for (std::int64_t offset = 0; offset < bytes; offset += chunk_bytes) {
    const std::int64_t size = std::min(chunk_bytes, bytes - offset);
    Staging& chunk = chunks_[next_];
    next_ = 1 - next_;
    fill(offset, chunk.host().first(size));
    chunk.upload(*stream_, to + offset, size);
  }
}

void Lane::download(const std::byte* from, std::span<std::byte> to) {
  const std::int64_t parts = divide_up(std::ssize(to), chunk_bytes);
  const auto size = [&](std::int64_t part) {
    return std::min(chunk_bytes, std::ssize(to) - part * chunk_bytes);
  };
  for (std::int64_t part = 0; part <= parts; ++part) {
    if (part < parts) chunks_[part % 2].download(*stream_, from + part * chunk_bytes, size(part));
    if (const std::int64_t last = part - 1; last >= 0) {
      std::memcpy(&to[last * chunk_bytes], chunks_[last % 2].host().data(), size(last));
    }
  }
}

StagingRing::StagingRing(std::shared_ptr<Device> device, MemoryTag tag)
    : device_(std::move(device)), tag_(std::move(tag)) {
  idle_.reserve(max_lanes);  // So that giving a lane back cannot throw.
}

StagingRing::Lease StagingRing::take(Deadline deadline) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_until(lock, deadline, [&] { return !idle_.empty() || lanes_ < max_lanes; })) {
    fail(ErrorCode::deadline_exceeded, "the copies of {} to and from the GPU have stalled",
         tag_.owner);
  }
  if (idle_.empty()) add_lane(lock);
  Lease lease(idle_.back().release(), {this});
  idle_.pop_back();
  return lease;
}

void StagingRing::reserve() {
  std::unique_lock lock(mutex_);
  while (lanes_ < max_lanes) {
    add_lane(lock);
    changed_.notify_one();
  }
}

void StagingRing::add_lane(std::unique_lock<std::mutex>& lock) {
  ++lanes_;
  lock.unlock();
  std::unique_ptr<Lane> lane;
  try {
    lane = std::make_unique<Lane>(*device_, tag_);
  } catch (...) {
    lock.lock();
    --lanes_;
    changed_.notify_one();
    throw;
  }
  lock.lock();
  idle_.push_back(std::move(lane));
}

void StagingRing::Return::operator()(Lane* lane) const noexcept {
  const std::lock_guard lock(ring->mutex_);
  ring->idle_.emplace_back(lane);
  ring->changed_.notify_one();
}

}  // namespace framewell
