#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>

#include "capi/arguments.hpp"

namespace framewell::capi {

using Moment = std::chrono::steady_clock::time_point;

inline Moment deadline_after(std::int64_t timeout_ms) {
  if (timeout_ms < FW_FOREVER) {
    refuse(FW_INVALID_ARGUMENT, "timeout_ms is {}; give 0 or more, or FW_FOREVER", timeout_ms);
  }
  constexpr std::int64_t century = std::int64_t{100} * 365 * 86'400'000;
  const std::int64_t ms = timeout_ms == FW_FOREVER ? century : std::min(timeout_ms, century);
  return Moment::clock::now() + std::chrono::milliseconds(ms);
}

/// Takes a callback's place: items wait here, in order, until a poll takes them.
template <typename Item>
class Mailbox {
 public:
  /// It holds so many of those that post() brings, and as many of post_or_wait()'s.
  explicit Mailbox(std::int64_t capacity) : capacity_(capacity) {}

  /// The oldest such item gives way.
  void post(Item item) {
    const std::lock_guard lock(mutex_);
    if (std::ssize(letters_) - kept_ >= capacity_) {
      letters_.erase(std::ranges::find(letters_, false, &Letter::kept));
      ++dropped_;
    }
    letters_.push_back({std::move(item), false});
    arrived_.notify_all();
  }

  /// For what must not be lost.
  void post_or_wait(Item item) {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return kept_ < capacity_ || overflows_ > 0 || closed_; });
    if (closed_) return;
    letters_.push_back({std::move(item), true});
    ++kept_;
    arrived_.notify_all();
  }

  /// While the changes add up to more than 0, post_or_wait() goes past the capacity.
  void allow_overflow(int change) {
    const std::lock_guard lock(mutex_);
    overflows_ += change;
    freed_.notify_all();
  }

  /// If `deliver` throws, the item stays for the next poll.
  template <typename Deliver>
  fw_status poll(Moment deadline, std::int64_t* dropped, const Deliver& deliver) {
    std::unique_lock lock(mutex_);
    arrived_.wait_until(lock, deadline, [&] { return !letters_.empty() || closed_; });
    if (dropped != nullptr) *dropped = dropped_;
    if (closed_) refuse(FW_CANCELLED, "the handle was closed during the poll");
    if (letters_.empty()) return FW_TIMEOUT;
    deliver(letters_.front().item);
    if (letters_.front().kept) {
      --kept_;
      freed_.notify_one();
    }
    letters_.pop_front();
    return FW_OK;
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    arrived_.notify_all();
    freed_.notify_all();
  }

 private:
  struct Letter {
    Item item;
    bool kept;
  };

  const std::int64_t capacity_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::condition_variable freed_;
  std::deque<Letter> letters_;
  std::int64_t kept_ = 0;
  std::int64_t dropped_ = 0;
  int overflows_ = 0;
  bool closed_ = false;
};

struct TextMailbox : Mailbox<std::string> {
  TextMailbox() : Mailbox(1024) {}

  fw_status poll_into(const Room& room, std::int64_t timeout_ms, std::int64_t* dropped) {
    return poll(deadline_after(timeout_ms), dropped,
                [&](const std::string& text) { room.give_text(text); });
  }
};

}  // namespace framewell::capi
