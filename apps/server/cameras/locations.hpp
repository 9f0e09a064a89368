#pragma once

#include <set>
#include <string>

namespace framewell::server {

/// For text that may be one URL from end to end, spaces and all, and even lack its scheme.
std::string less_password(std::string text);

/// Throws an Error unless each is one that cameras use, and so none can name a local file.
void check_camera_schemes(const std::set<std::string>& schemes);

/// Throws a Refusal, which repeats none of the URL, unless a client may add it.
void check_camera_url(const std::string& url, const std::set<std::string>& schemes);

}  // namespace framewell::server
