#pragma once

#include "server/http/router.hpp"
#include "server/models/repository.hpp"

namespace framewell::server {

/// The Open Inference Protocol, under /v2. `max_pixels` is for each of a request's frames.
void add_protocol_routes(Router& router, const Runtime& runtime, Repository& repository,
                         const RequestOptions& defaults, std::int64_t max_pixels);

}  // namespace framewell::server
