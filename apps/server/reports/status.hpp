#pragma once

#include <optional>
#include <vector>

#include <framewell/own_memory.hpp>

#include "server/cameras/cameras.hpp"
#include "server/http/listener.hpp"
#include "server/reports/recent.hpp"

namespace framewell::server {

/// What both /api/status and /metrics tell of.
struct Standing {
  Health health;
  bool ready = false;
  std::vector<ModelEntry> models;
  MemoryReport ledger;
  std::optional<std::vector<OwnMemory>> own_memory;
  ListenerStats listener;
};

Json status_json(const Standing& standing, const Recents& recents, const Json& cameras);
Json cameras_json(const Health& health, const Recents& recents, const Cameras& cameras);

}  // namespace framewell::server
