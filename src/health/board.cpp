#include "health/board.hpp"

#include <algorithm>
#include <condition_variable>

#include "core/os.hpp"
#include "health/event_log.hpp"
#include "health/watch.hpp"

namespace framewell::health {
namespace {

/// Often enough for the shortest of the limits.
std::chrono::milliseconds look_interval(const HealthOptions& options) {
  return std::clamp(std::min({options.slowdown_time / 4, options.stall / 4, options.camera_gap / 4,
                              options.growth_time / GrowthDetector::window}),
                    std::chrono::milliseconds(1), std::chrono::milliseconds(250));
}

}  // namespace

class Board::Impl {
 public:
  Impl(const HealthOptions& options, Devices ask, Log log)
      : watch(options, Clock::now, make_system_gauges()),
        devices(std::move(ask)),
        options_(options),
        log_(std::move(log)) {}

  void run() {
    os::name_thread("fw-health");
    EventLog event_log(log_, options_.slow_request.has_value());
    while (!stops_within(look_interval(options_))) {
      std::vector<HealthEvent> events;
      guarded("looking at the runtime's health", [&] { events = watch.look(devices()); });
      event_log.write(Clock::now(), events);
      for (const HealthEvent& event : events) {
        if (!options_.on_event || stops_within({})) break;
        guarded("the health callback", [&] { options_.on_event(event); });
      }
    }
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    stopped_.notify_all();
  }

  Watch watch;
  const Devices devices;

 private:
  bool stops_within(std::chrono::milliseconds time) {
    std::unique_lock lock(mutex_);
    return stopped_.wait_for(lock, time, [this] { return stopping_; });
  }

  /// The watch must go on whatever fails. One that fails at every turn is logged once.
  void guarded(const char* what, const std::function<void()>& call) {
    std::string failure = "an unknown exception";
    try {
      return call();
    } catch (const std::exception& error) {
      failure = error.what();
    } catch (...) {
    }
    if (failure != last_failure_) log_.error("{} failed: {}", what, failure);
    last_failure_ = failure;
  }

  const HealthOptions options_;
  const Log log_;
  std::string last_failure_;
  std::mutex mutex_;
  std::condition_variable stopped_;
  bool stopping_ = false;
};

Board::Board(const HealthOptions& options, Devices devices, Log log)
    : impl_(std::make_shared<Impl>(options, std::move(devices), std::move(log))),
      thread_([impl = impl_] { impl->run(); }) {}

Board::~Board() {
  impl_->stop();
  if (thread_.get_id() == std::this_thread::get_id()) {
    thread_.detach();
  } else {
    thread_.join();
  }
}

std::shared_ptr<ModelRecord> Board::model(const std::string& name) {
  return impl_->watch.model(name);
}

std::shared_ptr<CameraRecord> Board::camera(const std::string& name) {
  return impl_->watch.camera(name);
}

Health Board::snapshot() const { return impl_->watch.snapshot(impl_->devices()); }

}  // namespace framewell::health
