#pragma once

#include <set>
#include <string>
#include <string_view>

namespace framewell::server {

/// None of them can name a local file.
inline const std::set<std::string_view> camera_schemes{"rtsp", "rtsps", "http", "https"};

/// For text that may be one URL from end to end, spaces and all, and even lack its scheme.
std::string less_password(std::string text);

/// Throws an Error unless each is one of `camera_schemes`.
void check_camera_schemes(const std::set<std::string>& schemes);

/// Throws a Refusal, which repeats none of the URL, unless a client may add it.
void check_camera_url(const std::string& url, const std::set<std::string>& schemes);

}  // namespace framewell::server
