#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

#include <framewell/engine.hpp>

namespace framewell {

/// The answers to a list of frames. Its destructor waits for them, as their callbacks point to it.
class Answers {
 public:
  explicit Answers(std::size_t count) : results_(count) {}
  Answers(const Answers&) = delete;
  Answers& operator=(const Answers&) = delete;
  ~Answers() { wait_until_pending(0); }

  Engine::Callback callback(std::size_t index) {
    return [this, index](Result result) {
      const std::lock_guard lock(mutex_);
      results_[index] = std::move(result);
      if (--pending_ <= wanted_) changed_.notify_one();
    };
  }

  /// Counts requests whose callbacks are sure to be called.
  void expect(std::int64_t count) {
    const std::lock_guard lock(mutex_);
    pending_ += count;
  }

  void wait_until_pending(std::int64_t most) {
    std::unique_lock lock(mutex_);
    wanted_ = most;
    changed_.wait(lock, [&] { return pending_ <= most; });
  }

  std::vector<Result> take() {
    wait_until_pending(0);
    return std::move(results_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Result> results_;
  std::int64_t pending_ = 0;
  std::int64_t wanted_ = 0;
};

}  // namespace framewell
