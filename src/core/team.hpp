#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace framewell {

/// Threads that stay between calls, since starting them takes as long as a small job. For one
/// caller at a time, who works too.
class Team {
 public:
  using Task = std::function<void(std::int64_t)>;

  explicit Team(int size);

  int size() const noexcept { return static_cast<int>(threads_.size()) + 1; }

  /// Runs `task(0)` to `task(count - 1)`, and rethrows the first failure once they have stopped.
  void run(std::int64_t count, const Task& task);

 private:
  /// Takes tasks until none is left. It lets go of the lock while it runs one.
  void work(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable_any offered_;
  std::condition_variable finished_;
  const Task* task_ = nullptr;
  std::int64_t next_ = 0;
  std::int64_t count_ = 0;
  int running_ = 0;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace framewell
