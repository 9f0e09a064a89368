#pragma once

#include <string_view>
#include <vector>

#include <framewell/health.hpp>

#include "server/models/repository.hpp"

/// Matches what the server names with what the runtime counts.
namespace framewell::server {

std::string_view state_name(ModelState state);

/// Null if the runtime has none, as before the model's warm-up.
const ModelHealth* record_of(const ModelEntry& entry, const Health& health);

/// One for each name, in their order. A removed camera may linger beside its successor.
std::vector<const CameraHealth*> newest_cameras(const Health& health);

}  // namespace framewell::server
