#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options.hpp"

/// The values of flags. Each parser throws an Error that says what it expects.
namespace framewell::cli {

/// The pieces, without the blanks around them.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most);
float parse_number(std::string_view text, float least, float most);
/// As in 6GiB. A bare number would leave the unit to a guess, so only 0 may be one.
std::int64_t parse_bytes(std::string_view text);
/// WxH, or one side of a square. It needs the library, so the monitor's commands cannot use it.
Size parse_size(std::string_view text);

}  // namespace framewell::cli
