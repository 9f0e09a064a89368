#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <framewell/tensor.hpp>

namespace framewell::cli {

/// With U+FFFD for each byte sequence that is not UTF-8.
std::string valid_utf8(std::string_view text);

/// One line that a terminal shows and does not obey: control characters become \uXXXX.
std::string printable(std::string_view text);

/// A JSON string with its quotes, as harmless to a terminal as printable().
std::string json_string(std::string_view text);

/// A command's argument less any password, even where it is a URL that lacks its "://".
std::string redacted(const std::string& argument);

/// As "1x3x?x?".
std::string shape_text(const Shape& shape);
/// As "1.5 MiB".
std::string bytes_text(std::int64_t bytes);
/// As "1 frame" or "2 frames".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace framewell::cli
