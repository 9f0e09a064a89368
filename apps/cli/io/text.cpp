#include "cli/io/text.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include <framewell/video.hpp>

namespace framewell::cli {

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
