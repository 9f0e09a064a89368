#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include <framewell/monitor.hpp>

#include "core/clock.hpp"
#include "core/fail.hpp"
#include "core/os.hpp"

namespace framewell {

class Sampler::Impl {
 public:
  Impl() = default;
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() {
    stop();
    // Only inside the callback, after which the thread ends by itself.
    if (thread_.joinable()) thread_.detach();
  }

  void start(Callback callback, Clock::duration interval) {
    const std::lock_guard lock(shared_->mutex);
    thread_ =
        std::thread([shared = shared_, monitor = Monitor(), call = std::move(callback), interval] {
          os::name_thread("fw-sampler");
          shared->sample(monitor, call, interval);
        });
    shared_->running = true;
  }

  std::exception_ptr stop() {
    std::unique_lock lock(shared_->mutex);
    shared_->stopping = true;
    shared_->changed.notify_all();
    if (shared_->sampling_thread == std::this_thread::get_id()) return nullptr;
    shared_->changed.wait(lock, [this] { return !shared_->running; });
    if (thread_.joinable()) thread_.join();
    return std::exchange(shared_->failure, nullptr);
  }

 private:
  struct Shared {
    void sample(const Monitor& monitor, const Callback& callback, Clock::duration interval) {
      std::unique_lock lock(mutex);
      sampling_thread = std::this_thread::get_id();
      try {
        for (Deadline due = Clock::now(); !stopping;) {
          lock.unlock();
          callback(monitor.snapshot());
          due += ((Clock::now() - due) / interval + 1) * interval;
          lock.lock();
          changed.wait_until(lock, due, [this] { return stopping; });
        }
      } catch (...) {
        lock.lock();
        failure = std::current_exception();
      }
      sampling_thread = {};
      running = false;
      changed.notify_all();
    }

    std::mutex mutex;
    std::condition_variable changed;
    std::thread::id sampling_thread;
    bool stopping = false;
    bool running = false;
    std::exception_ptr failure;
  };

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  std::thread thread_;
};

Sampler::Sampler(Callback callback, const SamplerOptions& options) {
  if (!callback) fail(ErrorCode::invalid_argument, "the callback is empty");
  if (options.interval.count() < 1 || options.interval > std::chrono::days(1)) {
    fail(ErrorCode::invalid_argument,
         "the interval is {} ms, and must be from a millisecond to a day",
         options.interval.count());
  }
  // In two steps, as the first callback may call stop() before this returns.
  impl_ = std::make_unique<Impl>();
  impl_->start(std::move(callback), options.interval);
}

Sampler::Sampler(Sampler&&) noexcept = default;
Sampler& Sampler::operator=(Sampler&&) noexcept = default;
Sampler::~Sampler() = default;

void Sampler::stop() {
  if (const auto failure = impl_ ? impl_->stop() : nullptr) std::rethrow_exception(failure);
}

}  // namespace framewell
