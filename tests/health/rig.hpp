#pragma once

#include "health/watch.hpp"
#include "support/support.hpp"

namespace framewell::test {

using namespace std::chrono_literals;

/// A watch on a fake clock, with fake figures, that looks four times a second.
class Rig {
 public:
  explicit Rig(const HealthOptions& options = {})
      : watch(
            options, [this] { return now; }, std::make_unique<FakeGauges>(*this)) {}

  void pass(Clock::duration time) {
    const Clock::time_point end = now + time;
    for (; next_look_ <= end; next_look_ += look_interval) {
      now = next_look_;
      for (HealthEvent& event : watch.look(devices)) events.push_back(std::move(event));
    }
    now = end;
  }

  /// Each event since the last call, as "stall yolo" or "stall yolo cleared".
  std::vector<std::string> news() {
    std::vector<std::string> lines;
    for (; told_ < events.size(); ++told_) {
      const HealthEvent& event = events[told_];
      lines.push_back(std::string(to_string(event.kind)) + ' ' + event.subject +
                      (event.cleared ? " cleared" : ""));
    }
    return lines;
  }

  Health snapshot() const { return watch.snapshot(devices); }
  double evidence(const std::string& name) const { return events.at(told_ - 1).evidence.at(name); }

  Clock::time_point now{1h};
  Clock::duration look_interval = 250ms;
  std::vector<DeviceHealth> devices{{.gpu = 0, .name = "Fake GPU"}};
  std::vector<health::Holding> holdings;
  std::optional<GpuStatus> status;
  std::vector<HealthEvent> events;
  health::Watch watch;

 private:
  class FakeGauges final : public health::Gauges {
   public:
    explicit FakeGauges(const Rig& rig) : rig_(rig) {}
    std::vector<health::Holding> holdings(const std::vector<DeviceHealth>&) override {
      return rig_.holdings;
    }
    std::optional<GpuStatus> status(const DeviceHealth&) override { return rig_.status; }

   private:
    const Rig& rig_;
  };

  Clock::time_point next_look_ = now + look_interval;
  std::size_t told_ = 0;
};

inline Result answer_in(double queue_ms, double network_ms) {
  return {.timing = {.queue_ms = queue_ms,
                     .prepare_ms = 0.25,
                     .network_ms = network_ms,
                     .head_ms = 0.25,
                     .total_ms = queue_ms + network_ms + 1,
                     .batch = 4}};
}

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

}  // namespace framewell::test
