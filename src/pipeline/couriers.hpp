#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace framewell::pipeline {

/// Threads for users' callbacks. One is always kept spare, so no errand waits for a slow one; there
/// is one more than the most errands that have ever run at once.
class Couriers {
 public:
  Couriers();
  Couriers(const Couriers&) = delete;
  Couriers& operator=(const Couriers&) = delete;
  /// Waits for all errands.
  ~Couriers();

  /// It must not throw.
  void send(std::function<void()> errand);

 private:
  void hire();
  void serve();
  /// Wakes one at a time, as the first is likely to get through many quick errands.
  bool should_wake();

  std::mutex mutex_;
  std::condition_variable has_errand_;
  std::deque<std::function<void()>> errands_;
  int idle_ = 0;
  int asleep_ = 0;
  bool waking_ = false;
  bool closed_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace framewell::pipeline
