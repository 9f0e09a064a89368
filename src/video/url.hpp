#pragma once

#include <string>
#include <string_view>

namespace framewell::video {

/// In lower case, or empty for a path.
std::string scheme_of(std::string_view source);

/// Like without_passwords, for text that is one URL from end to end, spaces and all. The scheme
/// may be missing or mistyped.
std::string url_name(std::string_view url);

/// The URL as FFmpeg needs it, with the characters that users leave bare in a password escaped.
std::string escaped_url(std::string_view url);

std::string lower_case(std::string_view text);

}  // namespace framewell::video
