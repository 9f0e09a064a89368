#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <framewell/tensor.hpp>

#include "text/escape.hpp"

namespace framewell::cli {

/// A command's argument less any password, even where it is a URL that lacks its "://".
std::string redacted(const std::string& argument);

/// As "1x3x?x?".
std::string shape_text(const Shape& shape);
/// As "1.5 MiB".
std::string bytes_text(std::int64_t bytes);
/// As "1 frame" or "2 frames".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace framewell::cli
