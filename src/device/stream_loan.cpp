#include "device/stream_loan.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <list>
#include <thread>

#include "core/fail.hpp"
#include "core/frame_event.hpp"
#include "core/os.hpp"

namespace framewell {
namespace {

struct StreamLoan {
  std::shared_ptr<Device> device;
  std::shared_ptr<const void> memory;
  void* stream = nullptr;
  std::unique_ptr<Event> end;
  bool recorded = false;

  /// The first call that can marks the end. None can while the stream is capturing a graph.
  bool over() noexcept {
    try {
      if (!recorded) device->borrow_stream(stream)->record(*end);
      recorded = true;
      return end->done();
    } catch (...) {
      return current_error().code() == ErrorCode::device_lost;
    }
  }
};

/// They move between lists by splicing, which neither allocates nor throws.
using StreamLoans = std::list<StreamLoan>;

/// Keeps the loans that were dropped before their streams had caught up. It polls, since a stream's
/// callback would hold up that stream, and may not free GPU memory.
class LoanKeeper {
 public:
  /// Never destroyed, as a host program's static objects may hold loans.
  static LoanKeeper& of_process() {
    static auto* const keeper = new LoanKeeper;
    return *keeper;
  }

  /// CUDA is loaded by now, so at exit the thread stops before CUDA does.
  void start() {
    std::call_once(started_, [this] {
      if (std::atexit([] { of_process().stop(); }) != 0) throw std::bad_alloc();
      std::thread([this] { watch(); }).detach();
    });
  }

  void keep(StreamLoans& dropped) noexcept {
    const std::lock_guard lock(mutex_);
    kept_.splice(kept_.end(), dropped);
    arrived_.notify_one();
  }

  /// Returns whether any remain. Freeing may take a while, so keep() does not wait for it.
  bool collect() {
    const std::lock_guard turn(collecting_);
    if (stopped_) return false;
    std::unique_lock lock(mutex_);
    StreamLoans loans;
    loans.swap(kept_);
    lock.unlock();
    loans.remove_if([](StreamLoan& loan) { return loan.over(); });
    lock.lock();
    kept_.splice(kept_.begin(), loans);
    if (kept_.empty()) return false;
    // The thread may have woken while they were out, and found none.
    arrived_.notify_one();
    return true;
  }

 private:
  [[noreturn]] void watch() {
    using namespace std::chrono_literals;
    os::name_thread("fw loans");
    for (;;) {
      {
        std::unique_lock lock(mutex_);
        arrived_.wait(lock, [this] { return !kept_.empty() && !stopped_; });
      }
      for (auto nap = 50us; collect(); nap = std::min(2 * nap, 2000us)) {
        std::this_thread::sleep_for(nap);
      }
    }
  }

  /// It gives up on a turn that is stuck, as in a child of fork(), or behind an owner that needs a
  /// lock which the exiting thread holds.
  void stop() {
    stopped_ = true;
    const std::unique_lock turn(collecting_,
                                std::chrono::system_clock::now() + std::chrono::seconds(1));
  }

  std::once_flag started_;
  std::atomic<bool> stopped_ = false;
  std::recursive_timed_mutex collecting_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  StreamLoans kept_;
};

std::shared_ptr<const void> lend_after(std::shared_ptr<Device> device, const Event* ready,
                                       const Location& location, std::shared_ptr<const void> owner,
                                       void* stream) {
  struct Lease {
    StreamLoans loan;

    ~Lease() {
      if (!loan.empty() && !loan.front().over()) LoanKeeper::of_process().keep(loan);
    }
  };

  LoanKeeper::of_process().start();
  auto event = device->make_event();
  if (ready == nullptr && location.stream != stream) {
    device->borrow_stream(location.stream)->record(*event);
    ready = event.get();
  }
  if (ready != nullptr) device->borrow_stream(stream)->wait(*ready);
  auto lease = std::make_shared<Lease>();
  lease->loan.push_back({std::move(device), std::move(owner), stream, std::move(event)});
  return lease;
}

}  // namespace

std::shared_ptr<const void> lend(std::shared_ptr<Device> device, const Frame& frame, void* stream) {
  return lend_after(std::move(device), ready_event(frame).get(), frame.view().location,
                    frame.owner(), stream);
}

std::shared_ptr<const void> lend(std::shared_ptr<Device> device, const Tensor& tensor,
                                 void* stream) {
  return lend_after(std::move(device), nullptr, tensor.view().location, tensor.owner(), stream);
}

void collect_loans() { LoanKeeper::of_process().collect(); }

}  // namespace framewell
