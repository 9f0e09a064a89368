#pragma once

#include <string>

#include <framewell/pipeline.hpp>

#include "cli/io/json.hpp"

namespace framewell::cli {

/// One line of JSON. Without `name_stages`, the only stage's result stands beside the frame's size.
std::string result_line(const Json& source, const FrameResult& frame, bool name_stages);

}  // namespace framewell::cli
