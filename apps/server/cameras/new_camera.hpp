#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <framewell/pipeline.hpp>

namespace framewell::server {

struct NewCamera {
  SourceSpec source;
  std::optional<std::string> model;
};

/// Reads the body of POST /api/cameras. Throws a Refusal, which shows no password.
NewCamera read_new_camera(std::string_view body, const SourceSpec& defaults,
                          const std::set<std::string>& schemes);

}  // namespace framewell::server
