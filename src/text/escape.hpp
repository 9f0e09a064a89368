#pragma once

#include <string>
#include <string_view>

/// Other people's text, made safe to show.
namespace framewell {

/// With U+FFFD for each byte sequence that is not UTF-8.
std::string valid_utf8(std::string_view text);

/// One line that a terminal shows and does not obey: control characters become \uXXXX.
std::string printable(std::string_view text);

/// A JSON string with its quotes, as harmless to a terminal as printable().
std::string json_string(std::string_view text);

}  // namespace framewell
