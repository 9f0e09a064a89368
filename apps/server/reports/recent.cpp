#include "server/reports/recent.hpp"

#include <utility>

#include "server/reports/records.hpp"

namespace framewell::server {
namespace {

constexpr std::chrono::seconds recent_span{5};
constexpr std::chrono::seconds between_samples{1};
constexpr std::chrono::seconds longest_pause{10};

/// Otherwise a namesake has taken its place, with counts of its own.
bool continues(const Histogram& later, const Histogram& earlier) {
  return later.since(earlier).count() == later.count() - earlier.count();
}

}  // namespace

bool History::is_stale(Time now) const { return !last_look_ || now - *last_look_ > longest_pause; }

Recents History::look(Time now, const Health& health) {
  if (is_stale(now)) *this = {};
  last_look_ = now;
  // Those that have gone stay behind in these.
  Tracks models = std::exchange(models_, {});
  Tracks cameras = std::exchange(cameras_, {});
  Recents recents;
  for (const ModelHealth& model : health.models) {
    Samples& samples = models_[model.name] = std::move(models[model.name]);
    if (auto recent = advance(samples, now, model.traffic.latency.total)) {
      recents.models[model.name] = std::move(*recent);
    }
  }
  for (const CameraHealth* camera : newest_cameras(health)) {
    Samples& samples = cameras_[camera->name] = std::move(cameras[camera->name]);
    if (auto recent = advance(samples, now, camera->traffic.latency.total)) {
      recents.cameras[camera->name] = std::move(*recent);
    }
  }
  return recents;
}

std::optional<Recent> History::advance(Samples& samples, Time now, const Histogram& latency) {
  if (!samples.empty() && !continues(latency, samples.back().latency)) samples.clear();
  if (samples.empty() || now - samples.back().time >= between_samples) {
    samples.push_back({now, latency});
  }
  while (samples.size() > 1 && now - samples[1].time >= recent_span) samples.pop_front();
  const Sample& oldest = samples.front();
  if (now - oldest.time < shortest_span) return std::nullopt;
  return Recent{std::chrono::duration<double>(now - oldest.time).count(),
                latency.since(oldest.latency)};
}

}  // namespace framewell::server
