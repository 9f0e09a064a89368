#pragma once

#include <semaphore.h>

#include <atomic>
#include <variant>

#include "reports.hpp"

namespace framewell::python {

/// One request's answer, for a caller that waits. A semaphore wakes it with one system call on
/// each side, where a condition variable and its mutex take a third.
class Reply {
 public:
  Reply() { sem_init(&given_, 0, 0); }
  Reply(const Reply&) = delete;
  Reply& operator=(const Reply&) = delete;
  ~Reply() { sem_destroy(&given_); }

  template <typename Answer>
  void give(Answer&& answer) {
    answer_ = std::forward<Answer>(answer);
    sem_post(&given_);
  }

  /// A thread that has slept wakes to cold caches, where Python runs several times slower. So one
  /// thread at a time stays awake for a GPU's quick answers, as CUDA's own waits do.
  void stay_awake() {
    static std::atomic_flag taken;
    if (taken.test_and_set()) return;
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    do {
      arrived_ = sem_trywait(&given_) == 0;
    } while (!arrived_ && std::chrono::steady_clock::now() < end);
    taken.clear();
  }

  bool wait(std::chrono::nanoseconds longest) {
    if (arrived_) return true;
    const auto end = (std::chrono::steady_clock::now() + longest).time_since_epoch().count();
    const timespec until{.tv_sec = end / std::nano::den, .tv_nsec = end % std::nano::den};
    arrived_ = sem_clockwait(&given_, CLOCK_MONOTONIC, &until) == 0;
    return arrived_;
  }

  /// With the GIL. The engine may hold this a little longer, so the answer is moved out.
  nb::object take() {
    if (!arrived_) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      wait_in_slices({}, [this](auto slice) { return wait(slice); });
    }
    const auto taken = std::move(answer_);
    return std::visit([](const auto& answer) { return to_python(answer); }, taken);
  }

 private:
  sem_t given_{};
  bool arrived_ = false;
  std::variant<std::vector<Result>, Result> answer_;
};

}  // namespace framewell::python
