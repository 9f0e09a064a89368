#pragma once

#include "server/http/router.hpp"

namespace framewell::server {

/// The page's own files, which hold no data and so need no token.
void add_page_routes(Router& router);

}  // namespace framewell::server
