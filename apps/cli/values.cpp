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

/// The bytes in a unit, given in lower case. A lone G is a GiB, as for Docker and Slurm.
std::optional<double> unit_size(std::string_view unit) {
  if (unit == "b") return 1;
  const std::size_t prefix = std::string_view("kmgt").find(unit.substr(0, 1));
  if (unit.empty() || prefix == std::string_view::npos) return std::nullopt;
  unit.remove_prefix(1);
  if (unit == "b") return std::pow(1000, prefix + 1);
  if (unit.empty() || unit == "i" || unit == "ib") return std::pow(1024, prefix + 1);
  return std::nullopt;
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

std::int64_t parse_bytes(std::string_view text) {
  std::string word;
  for (const unsigned char c : text) word += static_cast<char>(std::tolower(c));
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  std::string unit(end);
  std::erase(unit, ' ');
  const std::optional<double> size = number == 0 && unit.empty() ? 1 : unit_size(unit);
  if (error == std::errc() && size && number >= 0 && number * *size < 0x1p60) {
    return static_cast<std::int64_t>(std::ceil(number * *size));
  }
  refuse("expected an amount with its unit, such as 6GiB, 512MiB or 1.5GB");
}

}  // namespace framewell::cli
