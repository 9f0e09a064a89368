#include "text/escape.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace framewell {
namespace {

std::string dump(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Besides C0 and C1, the characters that end a line or reverse the text after them.
bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

std::string escape_controls(std::string_view utf8) {
  std::string escaped;
  while (!utf8.empty()) {
    const auto lead = static_cast<unsigned char>(utf8[0]);
    const std::size_t size = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    unsigned code = size == 1 ? lead : lead & (0x7fU >> size);
    for (const char tail : utf8.substr(1, size - 1)) code = code << 6 | (tail & 0x3fU);
    if (is_control(code)) {
      escaped += fmt::format("\\u{:04x}", code);
    } else {
      escaped += utf8.substr(0, size);
    }
    utf8.remove_prefix(size);
  }
  return escaped;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  return nlohmann::json::parse(dump(text)).get<std::string>();
}

std::string printable(std::string_view text) { return escape_controls(valid_utf8(text)); }

std::string json_string(std::string_view text) {
  // Nearly every key and label needs no escaping.
  const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (!std::all_of(text.begin(), text.end(), plain)) return escape_controls(dump(text));
  std::string quoted(text.size() + 2, '"');
  text.copy(quoted.data() + 1, text.size());
  return quoted;
}

}  // namespace framewell
