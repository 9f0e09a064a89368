#include "cli/values.hpp"

#include <charconv>
#include <cmath>
#include <optional>

#include "cli/status.hpp"

namespace framewell::cli {
namespace {

template <typename Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc() || end != last || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (true) {
    const auto end = text.find_first_of(separators);
    pieces.push_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  const auto number = number_in<std::int64_t>(text);
  if (number && *number >= least && *number <= most) return *number;
  if (most == INT64_MAX) refuse("expected a whole number of {} or more", least);
  refuse("expected a whole number from {} to {}", least, most);
}

float parse_number(std::string_view text, float least, float most) {
  const auto number = number_in<float>(text);
  if (number && *number >= least && *number <= most) return *number;
  refuse("expected a number from {} to {}", least, most);
}

}  // namespace framewell::cli
