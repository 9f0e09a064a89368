#pragma once

#include "server/http/router.hpp"
#include "server/models/repository.hpp"

namespace framewell::server {

/// POST /api/models/NAME/picture, which gives the head's result for a JPEG or PNG.
void add_picture_routes(Router& router, Repository& repository, const RequestOptions& defaults,
                        std::int64_t max_pixels);

}  // namespace framewell::server
