#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "server/http/message.hpp"

namespace framewell::server {

/// Memory for requests' bodies, within a budget. Buffers are used again, as a fresh megabyte costs
/// more in page faults than in copying. Safe from any thread.
class BodyPool : public std::enable_shared_from_this<BodyPool> {
 public:
  struct Room {
    std::span<std::byte> bytes;  ///< Their end is aligned for any type.
    std::shared_ptr<const void> owner;
  };

  BodyPool(std::size_t largest_body, std::size_t budget)
      : largest_body_(largest_body), budget_(budget) {}

  /// Throws a Refusal if the size is over the limit, or the budget is spent.
  Room take(std::uint64_t size);
  void check_size(std::uint64_t size) const;

  std::size_t largest_body() const noexcept { return largest_body_; }
  std::size_t held() const;

 private:
  using Buffer = std::unique_ptr<std::byte[]>;

  void give_back(Buffer buffer, std::size_t capacity);

  std::size_t largest_body_;
  std::size_t budget_;
  mutable std::mutex mutex_;
  std::multimap<std::size_t, Buffer> idle_;
  std::size_t idle_bytes_ = 0;
  std::size_t lent_bytes_ = 0;
};

/// A body whose length is not known beforehand.
class GrowingBody {
 public:
  explicit GrowingBody(BodyPool& pool) : pool_(pool) {}

  /// Where the next bytes go. It is never empty.
  std::span<std::byte> space();
  /// Throws a Refusal past the pool's limit.
  void add(std::size_t count);
  SharedBytes finish();

 private:
  BodyPool& pool_;
  BodyPool::Room room_;
  std::size_t size_ = 0;
  std::byte excess_{};  ///< The space of a body that is at the limit, and may just have ended.
};

}  // namespace framewell::server
