#include "core/team.hpp"

#include <algorithm>
#include <utility>

#include "core/os.hpp"

namespace framewell {

Team::Team(int size) {
  for (int index = 1; index < size; ++index) {
    threads_.emplace_back([this](const std::stop_token& stop) {
      os::name_thread("fw-team");
      std::unique_lock lock(mutex_);
      while (offered_.wait(lock, stop, [this] { return next_ < count_; })) work(lock);
    });
  }
}

void Team::run(std::int64_t count, const Task& task) {
  std::unique_lock lock(mutex_);
  task_ = &task;
  next_ = 0;
  count_ = count;
  if (count > 1) offered_.notify_all();
  work(lock);
  finished_.wait(lock, [this] { return running_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Team::work(std::unique_lock<std::mutex>& lock) {
  while (next_ < count_) {
    // Shares shrink towards the end, so that the lock is seldom taken and all finish together.
    const std::int64_t first = next_;
    const std::int64_t end = next_ += std::max<std::int64_t>(1, (count_ - first) / (4 * size()));
    ++running_;
    lock.unlock();
    std::exception_ptr failure;
    try {
      for (std::int64_t index = first; index < end; ++index) (*task_)(index);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure && !failure_) failure_ = failure;
    if (failure) next_ = count_;
    if (--running_ == 0) finished_.notify_one();
  }
}

}  // namespace framewell
