#include "video/url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include <framewell/video.hpp>

namespace framewell {
namespace video {
namespace {

constexpr auto none = std::string_view::npos;
constexpr std::string_view spaces = " \t\r\n";
constexpr std::string_view punctuation = ":,.'\")";
constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
constexpr std::string_view digits = "0123456789";

/// How the names of secret parameters end, as in pwd, loginpas and access_token.
constexpr std::array<std::string_view, 16> secret_names{
    "auth",     "credential", "key", "pas", "pass",   "passcode", "passphrase", "passwd",
    "password", "psw",        "pw",  "pwd", "secret", "sig",      "signature",  "token"};

bool made_of(std::string_view text, std::string_view allowed) {
  return !text.empty() && text.find_first_not_of(allowed) == none;
}

/// The host and port that `text` begins with, or what stands in their place.
struct Authority {
  explicit Authority(std::string_view text) : whole(text.substr(0, text.find_first_of("/?#"))) {
    const std::size_t colon = whole.find(':', whole.starts_with('[') ? whole.find(']') : 0);
    host = whole.substr(0, colon);
    has_port = colon != none;
    valid = !host.empty() && whole.find_first_of("@ ") == none &&
            (!has_port || (made_of(whole.substr(colon + 1), digits) && whole.size() - colon <= 6));
  }

  /// Nobody's user name or password looks like this.
  bool certain() const {
    const bool ipv4 =
        made_of(host, "0123456789.") && std::count(host.begin(), host.end(), '.') == 3;
    const bool ipv6 = host.starts_with("[") && host.ends_with(']') && host.find(':') != none;
    return valid && (ipv4 || ipv6 || host == "localhost");
  }
  bool likely() const { return certain() || (valid && (has_port || host.find('.') != none)); }

  std::string_view whole;
  std::string_view host;
  bool has_port = false;
  bool valid = false;
};

/// The first @ that a host follows, or else the last. `rest` is a URL after its scheme.
std::size_t credentials_end(std::string_view rest, bool (Authority::*is_host)() const) {
  for (std::size_t at = rest.find('@'); at != none; at = rest.find('@', at + 1)) {
    if ((Authority(rest.substr(at + 1)).*is_host)()) return at;
  }
  return rest.rfind('@');
}

/// Where the _channel=1_stream=0.sdp of a recorder's URL begins. Only the last one counts, and only
/// in exactly this form, since a password may hold anything.
std::size_t recorder_tail(std::string_view lower) {
  std::size_t start = lower.rfind("_channel=");
  if (start == none) start = lower.rfind("_stream=");
  if (start == none) return none;
  std::string_view left = lower.substr(start);
  for (const std::string_view key : {"_channel=", "_stream="}) {
    if (!left.starts_with(key)) continue;
    const std::size_t end = std::min(left.find_first_not_of(digits, key.size()), left.size());
    if (end == key.size()) return none;
    left.remove_prefix(end);
  }
  for (const std::string_view ending : {".sdp", "?real_stream"}) {
    if (left.starts_with(ending)) left.remove_prefix(ending.size());
  }
  return left.empty() || left.starts_with('&') || made_of(left, punctuation) ? start : none;
}

/// Where the value ends of the secret whose = is at `sign`.
std::size_t secret_end(std::string_view lower, std::size_t sign) {
  const bool recorder = lower.substr(0, sign).ends_with("_password");
  const std::size_t tail = recorder ? recorder_tail(lower.substr(sign)) : none;
  return tail == none ? lower.find('&', sign) : sign + tail;
}

/// Where a bare / or @ allows two readings, this hides what either takes for the password.
std::vector<bool> secret_places(std::string_view rest) {
  std::vector<bool> hidden(rest.size());
  const auto hide = [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < std::min(end, rest.size()); ++i) hidden[i] = true;
  };
  // One URL may hold another, as a proxy's does.
  for (std::size_t start = 0; start != none;) {
    const Authority first(rest.substr(start));
    const std::size_t colon = first.whole.find(':');
    const std::size_t at = credentials_end(rest.substr(start), &Authority::certain);
    if (colon != none && at != none && !first.certain()) hide(start + colon, start + at);
    const std::size_t mark = rest.find("://", start);
    start = mark == none ? none : mark + 3;
  }

  const std::string lower = lower_case(rest);
  for (std::size_t sign = rest.find('='); sign != none; sign = rest.find('=', sign + 1)) {
    const auto ends = [&](auto name) {
      return std::string_view(lower.data(), sign).ends_with(name);
    };
    if (std::any_of(secret_names.begin(), secret_names.end(), ends)) {
      const std::size_t end = secret_end(lower, sign);
      hide(sign + 1, end);
      if (end == none) break;
      sign = end;
    }
  }
  return hidden;
}

/// A proxy's parameter may be a URL with every mark escaped, as in rtsp%3A%2F%2Fu%3Asecret%40cam.
void hide_within_escaped_urls(std::string_view rest, std::vector<bool>& hidden) {
  constexpr std::string_view mark = "%3a%2f%2f";
  const std::string lower = lower_case(rest);
  for (std::size_t at = lower.find(mark); at != none; at = lower.find(mark, at)) {
    const std::size_t end = std::min(rest.find('&', at), rest.size());
    std::string inner;
    std::vector<std::size_t> starts;
    for (at += mark.size(); at < end;) {
      starts.push_back(at);
      const std::string_view code = rest.substr(at + 1, 2);
      unsigned char byte = 0;
      const bool is_escape =
          rest[at] == '%' &&
          std::from_chars(code.begin(), code.end(), byte, 16).ptr - code.begin() == 2;
      inner += is_escape ? static_cast<char>(byte) : rest[at];
      at += is_escape ? 3 : 1;
    }
    starts.push_back(end);
    const std::vector<bool> secret = secret_places(inner);
    for (std::size_t i = 0; i < inner.size(); ++i) {
      for (std::size_t j = starts[i]; secret[i] && j < starts[i + 1]; ++j) hidden[j] = true;
    }
  }
}

std::string hide_secrets(std::string_view rest) {
  std::vector<bool> hidden = secret_places(rest);
  hide_within_escaped_urls(rest, hidden);
  std::string shown;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (!hidden[i]) shown += rest[i];
  }
  return shown;
}

/// How much of running text, from just after a scheme, is the URL.
std::size_t url_length(std::string_view rest) {
  std::size_t end = std::min(rest.find_first_of(spaces), rest.size());
  const Authority first(rest.substr(0, end));
  if (first.has_port && !first.certain() && rest.substr(0, end).find('@') == none &&
      (!first.valid || first.whole.size() == end)) {
    // It stops inside what may be a password with a space.
    const std::size_t at = rest.substr(0, std::min(rest.find('\n'), rest.find("://"))).find('@');
    if (at != none) end = std::min(rest.find_first_of(spaces, at), rest.size());
  }
  // Keep the punctuation that follows a URL whose last parameter is already empty.
  const std::size_t last = rest.substr(0, end).find_last_not_of(punctuation);
  return last != none && rest[last] == '=' ? last + 1 : end;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = letters[c - 'A'];
  }
  return lower;
}

std::string scheme_of(std::string_view source) {
  const std::size_t end = source.find("://");
  if (end == none) return {};
  std::string scheme = lower_case(source.substr(0, end));
  return made_of(scheme, fmt::format("{}{}+-", letters, digits)) ? scheme : "";
}

std::string url_name(std::string_view url) {
  const std::size_t slash = url.find('/');
  const bool has_scheme = slash != none && slash < url.find('@') &&
                          (url.find(':') > slash || url.find(':') + 1 == slash);
  const std::size_t start =
      has_scheme ? std::min(url.find_first_not_of('/', slash), url.size()) : 0;
  return std::string(url.substr(0, start)) + hide_secrets(url.substr(start));
}

std::string escaped_url(std::string_view url) {
  const std::string_view rest = url.substr(url.find("://") + 3);
  std::string escaped = scheme_of(url) + "://";
  const Authority first(rest);
  // A URL that is well-formed as it stands is never sent to another host.
  const bool as_typed = first.valid || first.whole.find(':') == none;
  const std::size_t at = as_typed ? none : credentials_end(rest, &Authority::likely);
  for (std::size_t i = 0; i < rest.size(); ++i) {
    const bool special = std::string_view("/?#@[]").find(rest[i]) != none;
    if (rest[i] == ' ' || (special && at != none && i < at)) {
      escaped += fmt::format("%{:02X}", static_cast<int>(rest[i]));
    } else {
      escaped += rest[i];
    }
  }
  return escaped;
}

}  // namespace video

std::string without_passwords(std::string_view text) {
  std::string shown;
  for (std::size_t mark = text.find("://"); mark != video::none; mark = text.find("://")) {
    shown += text.substr(0, mark + 3);
    text.remove_prefix(mark + 3);
    const std::size_t length = video::url_length(text);
    shown += video::hide_secrets(text.substr(0, length));
    text.remove_prefix(length);
  }
  return shown += text;
}

}  // namespace framewell
