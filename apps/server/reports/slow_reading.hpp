#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include <framewell/error.hpp>

namespace framewell::server {

/// A call into the GPU's driver, which may never return. It runs on a thread that lasts as long as
/// it does, one at a time, and all who ask meanwhile share it. Safe from any thread.
template <typename Value>
class SlowReading {
 public:
  using Clock = std::chrono::steady_clock;

  struct Pending {
    std::shared_future<Value> value;
    Clock::time_point deadline;

    bool arrives() const { return value.wait_until(deadline) == std::future_status::ready; }
    /// Throws what the call threw, or ErrorCode::device_unavailable if it is overdue.
    Value get() const {
      if (arrives()) return value.get();
      throw Error(ErrorCode::device_unavailable, "the NVIDIA driver has not answered in time");
    }
  };

  /// `read` must own all that it uses, since a call that hangs outlives this.
  SlowReading(std::function<Value()> read, Clock::duration patience)
      : read_(std::move(read)), patience_(patience) {}
  SlowReading(const SlowReading&) = delete;
  SlowReading& operator=(const SlowReading&) = delete;
  ~SlowReading() {
    if (!thread_.joinable()) return;
    if (pending_.arrives()) {
      thread_.join();
    } else {
      thread_.detach();
    }
  }

  /// Patience runs from the call's start, so one that hangs delays only the first to ask.
  Pending begin() {
    const std::lock_guard lock(mutex_);
    if (thread_.joinable()) {
      if (pending_.value.wait_for(Clock::duration()) != std::future_status::ready) return pending_;
      thread_.join();
    }
    std::packaged_task<Value()> task(read_);
    pending_ = {task.get_future().share(), Clock::now() + patience_};
    thread_ = std::thread(std::move(task));
    return pending_;
  }

 private:
  const std::function<Value()> read_;
  const Clock::duration patience_;
  std::mutex mutex_;
  Pending pending_;
  std::thread thread_;
};

}  // namespace framewell::server
