#pragma once

#include "server/http/bodies.hpp"

namespace framewell::server {

/// Undoes the request's Content-Encoding, within the pool's limits.
void decode_body(Request& request, BodyPool& pool);

}  // namespace framewell::server
