#include "server/http/bodies.hpp"

#include <algorithm>
#include <bit>

namespace framewell::server {
namespace {

constexpr std::size_t smallest_buffer = 4096;

/// Eight sizes to each doubling, so that little is wasted and similar bodies share buffers.
std::size_t capacity_for(std::size_t size) {
  const std::size_t step = std::max(std::bit_floor(size) / 8, smallest_buffer);
  return (size + step - 1) / step * step;
}

}  // namespace

void BodyPool::check_size(std::uint64_t size) const {
  if (size > largest_body_)
    refuse(Status::too_large, "the body is over this route's limit of {} bytes", largest_body_);
}

BodyPool::Room BodyPool::take(std::uint64_t size) {
  check_size(size);
  if (size == 0) return {};
  const std::size_t capacity = capacity_for(size);
  Buffer buffer;
  {
    const std::lock_guard lock(mutex_);
    if (lent_bytes_ + capacity > budget_) {
      refuse(Status::too_many, "other requests fill the {} bytes for bodies; try again shortly",
             budget_);
    }
    if (auto found = idle_.extract(capacity)) {
      buffer = std::move(found.mapped());
      idle_bytes_ -= capacity;
    }
    while (lent_bytes_ + capacity + idle_bytes_ > budget_)
      idle_bytes_ -= idle_.extract(std::prev(idle_.end())).key();
    if (!buffer) buffer = std::make_unique_for_overwrite<std::byte[]>(capacity);
    lent_bytes_ += capacity;
  }
  const std::span<std::byte> whole(buffer.release(), capacity);
  const auto returner = [pool = shared_from_this(), capacity](std::byte* bytes) {
    pool->give_back(Buffer(bytes), capacity);
  };
  return {whole.last(size), std::shared_ptr<std::byte>(whole.data(), returner)};
}

void BodyPool::give_back(Buffer buffer, std::size_t capacity) {
  const std::lock_guard lock(mutex_);
  lent_bytes_ -= capacity;
  // A burst does not keep its memory, and buffers of a size that is no longer sent make way.
  const std::size_t most_idle = budget_ / 8;
  if (capacity > most_idle) return;
  while (idle_bytes_ + capacity > most_idle) {
    const auto other = idle_.begin()->first != capacity ? idle_.begin() : std::prev(idle_.end());
    idle_bytes_ -= idle_.extract(other).key();
  }
  idle_.emplace(capacity, std::move(buffer));
  idle_bytes_ += capacity;
}

std::size_t BodyPool::held() const {
  const std::lock_guard lock(mutex_);
  return lent_bytes_ + idle_bytes_;
}

std::span<std::byte> GrowingBody::space() {
  if (size_ == pool_.largest_body()) return {&excess_, 1};
  if (size_ == room_.bytes.size()) {
    BodyPool::Room larger =
        pool_.take(std::min(std::max(2 * size_, smallest_buffer), pool_.largest_body()));
    std::ranges::copy(room_.bytes, larger.bytes.begin());
    room_ = std::move(larger);
  }
  return room_.bytes.subspan(size_);
}

void GrowingBody::add(std::size_t count) {
  pool_.check_size(size_ + count);
  size_ += count;
}

SharedBytes GrowingBody::finish() {
  const auto filled = room_.bytes.first(size_);
  if (size_ < room_.bytes.size()) std::ranges::copy_backward(filled, room_.bytes.end());
  return {room_.bytes.last(size_), std::move(room_.owner)};
}

}  // namespace framewell::server
