#include "health/resources.hpp"

#include <fmt/core.h>

#include "core/pick.hpp"

namespace framewell::health {
namespace {

constexpr double mebibyte = 1 << 20;

bool is_memory(Resource resource) {
  return resource == Resource::gpu_memory || resource == Resource::host_memory;
}

HealthEvent growth_event(Resource resource, int gpu, const GrowthDetector::Growth& growth) {
  const std::string what =
      resource == Resource::gpu_memory
          ? fmt::format("memory on GPU {}", gpu)
          : std::string(pick(resource, {"", "host memory", "threads", "open files"}));
  const double unit = is_memory(resource) ? mebibyte : 1;
  return {.kind = EventKind::growth,
          .subject =
              std::string(pick(resource, {"gpu_memory", "host_memory", "threads", "open_files"})),
          .gpu = gpu,
          .message = fmt::format("this process's {} grew steadily, from {:.0f} to {:.0f}{} in "
                                 "{:.0f} min",
                                 what, growth.from / unit, growth.to / unit,
                                 is_memory(resource) ? " MiB" : "", growth.seconds / 60),
          .evidence = {{"from", growth.from},
                       {"to", growth.to},
                       {"over_ms", 1000 * growth.seconds},
                       {"per_hour", (growth.to - growth.from) * 3600 / growth.seconds}}};
}

}  // namespace

bool Resources::is_due(Clock::time_point now) const {
  return !sampled_ || milliseconds(now - *sampled_) >= interval_ms_;
}

void Resources::add(Clock::time_point now, const std::vector<Holding>& holdings,
                    std::size_t users) {
  sampled_ = now;
  for (const auto& [resource, gpu, amount] : holdings) {
    const double least = is_memory(resource) ? 16 * mebibyte : GrowthDetector::rises;
    detectors_.try_emplace({resource, gpu}, least).first->second.add(now, amount, users);
  }
}

void Resources::look(Findings& findings) const {
  for (const auto& [key, detector] : detectors_) {
    if (const auto growth = detector.growth()) {
      findings.push_back(growth_event(key.first, key.second, *growth));
    }
  }
}

}  // namespace framewell::health
