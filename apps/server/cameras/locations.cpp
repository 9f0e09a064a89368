#include "server/cameras/locations.hpp"

#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include <fmt/format.h>

#include <framewell/error.hpp>
#include <framewell/video.hpp>

#include "server/http/refusal.hpp"
#include "text/escape.hpp"

namespace framewell::server {
namespace {

constexpr std::string_view scheme_mark = "://";
/// FFmpeg cuts an RTSP URL short at 4,096, which escapes can bring this to.
constexpr std::size_t most_url_bytes = 2048;

bool has_host_and_port(std::string_view url) {
  std::string_view host = url.substr(url.find(scheme_mark) + scheme_mark.size());
  host = host.substr(0, host.find_first_of("/?#"));
  host.remove_prefix(host.rfind('@') + 1);
  const std::size_t colon = host.find(':', host.starts_with('[') ? host.find(']') : 0);
  if (host.empty() || colon == 0 || host.find(' ') != std::string_view::npos) return false;
  if (colon == std::string_view::npos) return !host.starts_with('[') || host.ends_with(']');
  std::uint16_t port = 0;
  const char* const end = host.data() + host.size();
  return std::from_chars(host.data() + colon + 1, end, port).ptr == end && port != 0;
}

}  // namespace

std::string less_password(std::string text) {
  const bool lacks_mark =
      text.find(scheme_mark) == std::string::npos && text.find('@') != std::string::npos;
  if (lacks_mark) text.insert(0, scheme_mark);
  // A space would end the URL, so a null character stands in for it.
  std::ranges::replace(text, ' ', '\0');
  text = without_passwords(text).substr(lacks_mark ? scheme_mark.size() : 0);
  std::ranges::replace(text, '\0', ' ');
  return text;
}

void check_camera_schemes(const std::set<std::string>& schemes) {
  for (const std::string& scheme : schemes) {
    if (camera_schemes.contains(scheme)) continue;
    throw Error(ErrorCode::invalid_argument,
                fmt::format("'{}' is no camera's scheme; use rtsp, rtsps, http or https", scheme));
  }
}

void check_camera_url(const std::string& url, const std::set<std::string>& schemes) {
  if (schemes.empty()) refuse(Status::forbidden, "this server lets no client add a camera");
  const auto begins_it = [&](const std::string& scheme) {
    const std::string start = scheme + std::string(scheme_mark);
    return strncasecmp(url.c_str(), start.c_str(), start.size()) == 0;
  };
  if (std::ranges::none_of(schemes, begins_it)) {
    refuse(Status::bad_request, "'url' must begin with {}://, as --camera-schemes allows no other",
           fmt::join(schemes, ":// or "));
  }
  if (url.size() > most_url_bytes) {
    refuse(Status::bad_request, "'url' has {} bytes, and the limit is {}", url.size(),
           most_url_bytes);
  }
  if (printable(url) != url) refuse(Status::bad_request, "'url' holds a control character");
  // Where the @ was forgotten, the password stands in the port's place and would be shown.
  if (!has_host_and_port(less_password(url))) {
    refuse(Status::bad_request,
           "'url' has no valid host and port; write SCHEME://[USER:PASSWORD@]HOST[:PORT]/PATH");
  }
}

}  // namespace framewell::server
