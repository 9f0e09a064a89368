#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "health/baselines.hpp"
#include "health/board.hpp"
#include "health/crowds.hpp"
#include "health/slowdown.hpp"

namespace framewell::health {

/// What a watch shares with its records, which may outlive it.
struct Setting {
  Setting(HealthOptions limits, Now clock) : options(std::move(limits)), now(std::move(clock)) {}

  const HealthOptions options;  ///< Less the callback.
  const Now now;
  Crowds crowds;
};

/// A model's counts, and its slow requests, slowdowns and stalls.
class WatchedModel final : public ModelRecord, public std::enable_shared_from_this<WatchedModel> {
 public:
  WatchedModel(std::string name, std::shared_ptr<Setting> setting);

  std::unique_ptr<Flight> begin(const Batch& batch) override;
  void finish(const Result& result) override;

  ModelHealth snapshot() const;
  void look(Clock::time_point now, Findings& findings);

 private:
  class OpenFlight;
  struct Running {
    Batch batch;
    Crowds::Entry entry;
  };
  using Place = std::list<Running>::iterator;

  void end(Place place, std::optional<double> network_ms);
  void find_slow_request(Findings& findings);
  void find_stalls(Clock::time_point now, Findings& findings) const;

  const std::string name_;
  const std::shared_ptr<Setting> setting_;
  mutable std::mutex mutex_;
  Traffic traffic_;
  std::list<Running> running_;  ///< Oldest first.
  Baselines baselines_;
  std::map<int, SlowdownDetector> slowdowns_;  ///< By device.
  double slow_ms_;
  std::int64_t slow_requests_ = 0;
  std::optional<Timing> slowest_;  ///< Since the last look.
};

}  // namespace framewell::health
