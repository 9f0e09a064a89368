#pragma once

#include "server/http/router.hpp"
#include "server/models/repository.hpp"

namespace framewell::server::protocol {

/// Triton's model repository extension, under /v2/repository.
void add_repository_routes(Router& router, Repository& repository);

}  // namespace framewell::server::protocol
