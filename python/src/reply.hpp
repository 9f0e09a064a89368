#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "values.hpp"

namespace framewell::python {

/// One request's answer, for a caller that waits.
class Reply {
 public:
  template <typename Answer>
  void give(Answer answer) {
    convert_ = [answer = std::move(answer)] { return to_python(answer); };
    {
      const std::lock_guard lock(mutex_);
      given_ = true;
    }
    arrived_.notify_one();
  }

  /// A thread that has slept wakes to cold caches, where Python runs several times slower. So one
  /// thread at a time stays awake for a GPU's quick answers, as CUDA's own waits do.
  void stay_awake() const {
    static std::atomic_flag taken;
    if (taken.test_and_set()) return;
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    while (!given_ && std::chrono::steady_clock::now() < end) {
    }
    taken.clear();
  }

  bool wait(std::chrono::nanoseconds longest) {
    if (given_) return true;
    std::unique_lock lock(mutex_);
    return arrived_.wait_for(lock, longest, [this] { return given_.load(); });
  }

  /// With the GIL.
  nb::object take() {
    if (!given_) wait_in_slices({}, [this](auto slice) { return wait(slice); });
    return std::exchange(convert_, nullptr)();
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::atomic<bool> given_ = false;
  std::function<nb::object()> convert_;
};

}  // namespace framewell::python
