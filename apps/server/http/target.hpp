#pragma once

#include <string_view>
#include <vector>

#include "server/http/message.hpp"

namespace framewell::server {

/// The pieces between the marks. A last one that is empty is left out.
std::vector<std::string_view> pieces_of(std::string_view text, char mark);

/// Fills in the path and the query from a target such as "/api/events?camera=front%20door".
void read_target(std::string_view target, Request& request);

}  // namespace framewell::server
