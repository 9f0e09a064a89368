#pragma once

#include "server/cameras/cameras.hpp"
#include "server/http/listener.hpp"
#include "server/models/repository.hpp"

namespace framewell::server {

/// /metrics, /api/status and /api/gpus.
void add_report_routes(Router& router, const Runtime& runtime, const Repository& repository,
                       const Cameras& cameras, const Listener& listener);

}  // namespace framewell::server
