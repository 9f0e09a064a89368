#pragma once

#include <mutex>

#include "health/alarms.hpp"
#include "health/resources.hpp"
#include "health/watched_camera.hpp"
#include "health/watched_model.hpp"

namespace framewell::health {

/// A board less its thread: it is given the time and every outside figure. Safe from any thread,
/// but one look must end before the next.
class Watch {
 public:
  /// Throws ErrorCode::invalid_argument for a wrong option.
  Watch(HealthOptions options, Now now, std::unique_ptr<Gauges> gauges);

  std::shared_ptr<ModelRecord> model(const std::string& name);
  std::shared_ptr<CameraRecord> camera(const std::string& name);

  /// Returns what has been raised or cleared since the last look.
  std::vector<HealthEvent> look(const std::vector<DeviceHealth>& devices);
  Health snapshot(std::vector<DeviceHealth> devices) const;

 private:
  struct Records {
    std::vector<std::shared_ptr<WatchedModel>> models;
    std::vector<std::shared_ptr<WatchedCamera>> cameras;
  };

  Records records() const;

  const std::shared_ptr<Setting> setting_;
  const std::unique_ptr<Gauges> gauges_;
  Resources resources_;

  mutable std::mutex mutex_;
  std::map<std::string, std::weak_ptr<WatchedModel>> models_;
  std::vector<std::weak_ptr<WatchedCamera>> cameras_;
  Alarms alarms_;
};

}  // namespace framewell::health
