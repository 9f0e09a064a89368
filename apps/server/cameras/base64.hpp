#pragma once

#include <string>
#include <string_view>

namespace framewell::server {

/// RFC 4648's, with padding.
std::string base64(std::string_view bytes);

}  // namespace framewell::server
