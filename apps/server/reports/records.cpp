#include "server/reports/records.hpp"

#include <algorithm>
#include <map>

namespace framewell::server {

std::string_view state_name(ModelState state) {
  switch (state) {
    case ModelState::loading:
      return "loading";
    case ModelState::ready:
      return "ready";
    case ModelState::failed:
      return "failed";
    default:
      return "unloaded";
  }
}

const ModelHealth* record_of(const ModelEntry& entry, const Health& health) {
  const auto found = std::ranges::find(health.models, entry.name, &ModelHealth::name);
  return found == health.models.end() ? nullptr : &*found;
}

std::vector<const CameraHealth*> newest_cameras(const Health& health) {
  std::map<std::string_view, const CameraHealth*> named;
  for (const CameraHealth& camera : health.cameras) named[camera.name] = &camera;
  std::vector<const CameraHealth*> cameras;
  cameras.reserve(named.size());
  for (const auto& [name, camera] : named) cameras.push_back(camera);
  return cameras;
}

}  // namespace framewell::server
