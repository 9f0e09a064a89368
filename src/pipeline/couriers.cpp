#include "pipeline/couriers.hpp"

#include <system_error>
#include <utility>

#include "core/os.hpp"

namespace framewell::pipeline {

Couriers::Couriers() {
  const std::lock_guard lock(mutex_);
  hire();
}

Couriers::~Couriers() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  has_errand_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Couriers::send(std::function<void()> errand) {
  std::unique_lock lock(mutex_);
  errands_.push_back(std::move(errand));
  if (!should_wake()) return;
  lock.unlock();
  has_errand_.notify_one();
}

void Couriers::hire() {
  threads_.emplace_back([this] { serve(); });
  ++idle_;
}

bool Couriers::should_wake() {
  return !errands_.empty() && asleep_ > 0 && !std::exchange(waking_, true);
}

void Couriers::serve() {
  os::name_thread("fw-results");
  std::unique_lock lock(mutex_);
  while (!closed_ || !errands_.empty()) {
    if (errands_.empty()) {
      ++asleep_;
      has_errand_.wait(lock);
      --asleep_;
      waking_ = false;
      continue;
    }
    std::function<void()> errand = std::move(errands_.front());
    errands_.pop_front();
    try {
      if (--idle_ == 0 && !closed_) hire();
    } catch (const std::system_error&) {
      // The others then wait their turn, and nothing is lost.
    }
    const bool wake = should_wake();
    lock.unlock();
    if (wake) has_errand_.notify_one();
    std::exchange(errand, nullptr)();
    lock.lock();
    ++idle_;
  }
}

}  // namespace framewell::pipeline
