#include "cli/io/text.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <framewell/video.hpp>

namespace framewell::cli {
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

std::string redacted(const std::string& argument) {
  constexpr std::string_view mark = "://";
  std::error_code ignored;
  if (std::filesystem::exists(argument, ignored)) return argument;
  const bool lacks_mark =
      argument.find(mark) == std::string::npos && argument.find('@') != std::string::npos;
  // A space would end the URL. No argument holds a null character, which stands in for it.
  std::string url = lacks_mark ? std::string(mark) + argument : argument;
  std::replace(url.begin(), url.end(), ' ', '\0');
  url = without_passwords(url).substr(lacks_mark ? mark.size() : 0);
  std::replace(url.begin(), url.end(), '\0', ' ');
  return url;
}

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const std::int64_t side : shape) {
    if (!text.empty()) text += 'x';
    text += side < 0 ? "?" : std::to_string(side);
  }
  return shape.empty() ? "scalar" : text;
}

std::string bytes_text(std::int64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto amount = static_cast<double>(bytes) / 1024;
  for (const char* unit : {"KiB", "MiB"}) {
    if (amount < 1024) return fmt::format("{:.1f} {}", amount, unit);
    amount /= 1024;
  }
  return fmt::format("{:.2f} GiB", amount);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace framewell::cli
