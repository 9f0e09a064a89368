#include "health/watch.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "health/gpu_evidence.hpp"

namespace framewell::health {
namespace {

HealthOptions checked(HealthOptions options) {
  const auto check = [](const char* name, std::chrono::milliseconds time) {
    if (time.count() > 0) return;
    fail(ErrorCode::invalid_argument, "health.{} is {} ms, and must be positive", name,
         time.count());
  };
  if (options.slow_request) check("slow_request", *options.slow_request);
  check("slowdown_time", options.slowdown_time);
  check("stall", options.stall);
  check("camera_gap", options.camera_gap);
  check("growth_time", options.growth_time);
  if (!(options.slowdown_ratio > 1)) {
    fail(ErrorCode::invalid_argument, "health.slowdown_ratio is {}, and must be above 1",
         options.slowdown_ratio);
  }
  // Or what it holds would live as long as any record.
  options.on_event = nullptr;
  return options;
}

/// A GPU that is named twice is still one.
std::vector<DeviceHealth> each_once(const std::vector<DeviceHealth>& devices) {
  std::vector<DeviceHealth> distinct;
  for (const DeviceHealth& device : devices) {
    const auto same = std::ranges::find(distinct, device.gpu, &DeviceHealth::gpu);
    if (same == distinct.end()) {
      distinct.push_back(device);
    } else if (same->lost.empty()) {
      *same = device;
    }
  }
  return distinct;
}

}  // namespace

Watch::Watch(HealthOptions options, Now now, std::unique_ptr<Gauges> gauges)
    : setting_(std::make_shared<Setting>(checked(std::move(options)), std::move(now))),
      gauges_(std::move(gauges)),
      resources_(in_ms(setting_->options.growth_time)) {}

std::shared_ptr<ModelRecord> Watch::model(const std::string& name) {
  const std::lock_guard lock(mutex_);
  std::erase_if(models_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<WatchedModel> model = models_[name].lock();
  if (!model) models_[name] = model = std::make_shared<WatchedModel>(name, setting_);
  return model;
}

std::shared_ptr<CameraRecord> Watch::camera(const std::string& name) {
  auto camera =
      std::make_shared<WatchedCamera>(name, in_ms(setting_->options.camera_gap), setting_->now);
  const std::lock_guard lock(mutex_);
  std::erase_if(cameras_, [](const auto& other) { return other.expired(); });
  cameras_.push_back(camera);
  return camera;
}

Watch::Records Watch::records() const {
  Records records;
  const std::lock_guard lock(mutex_);
  for (const auto& [name, held] : models_) {
    if (auto model = held.lock()) records.models.push_back(std::move(model));
  }
  for (const auto& held : cameras_) {
    if (auto camera = held.lock()) records.cameras.push_back(std::move(camera));
  }
  return records;
}

std::vector<HealthEvent> Watch::look(const std::vector<DeviceHealth>& devices) {
  const Clock::time_point now = setting_->now();
  Findings findings;
  std::size_t users = 0;
  {
    // Let go of before NVML is asked, or a record would linger in snapshots.
    const auto [models, cameras] = records();
    for (const auto& model : models) model->look(now, findings);
    for (const auto& camera : cameras) camera->look(now, findings);
    users = models.size() + cameras.size();
  }
  const std::vector<DeviceHealth> distinct = each_once(devices);
  for (const DeviceHealth& device : distinct) look_at_device(device, *gauges_, findings);
  if (resources_.is_due(now)) resources_.add(now, gauges_->holdings(distinct), users);
  resources_.look(findings);

  const std::lock_guard lock(mutex_);
  return alarms_.update(now, std::chrono::system_clock::now(), std::move(findings));
}

Health Watch::snapshot(std::vector<DeviceHealth> devices) const {
  Health health{.devices = std::move(devices)};
  for (const DeviceHealth& device : health.devices) health.ready &= device.lost.empty();
  const auto [models, cameras] = records();
  for (const auto& model : models) health.models.push_back(model->snapshot());
  for (const auto& camera : cameras) health.cameras.push_back(camera->snapshot());
  const std::lock_guard lock(mutex_);
  health.alarms = alarms_.standing();
  health.events = alarms_.latest();
  return health;
}

}  // namespace framewell::health
