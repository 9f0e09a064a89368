#include <algorithm>

#include "capi/arguments.hpp"
#include "capi/settings.hpp"

namespace framewell::capi {
namespace {

constexpr std::string_view blanks = " \t\r";
constexpr std::string_view separators = ";\n";

void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

/// Takes what comes before any of `stops` off the text, and gives it without its blanks.
std::string_view take_until(std::string_view& text, std::string_view stops) {
  skip(text, blanks);
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(taken.size());
  return taken.substr(0, taken.find_last_not_of(blanks) + 1);
}

std::string take_value(std::string_view& text, std::string_view key) {
  skip(text, blanks);
  if (!text.starts_with('"') && !text.starts_with('\''))
    return std::string(take_until(text, separators));
  const char quote = text[0];
  std::string value;
  for (;; value += quote) {
    const std::size_t end = text.find(quote, 1);
    if (end == std::string_view::npos) {
      refuse(FW_INVALID_ARGUMENT, "the setting '{}' lacks its closing quote", key);
    }
    value += text.substr(1, end - 1);
    text.remove_prefix(end + 1);
    if (!text.starts_with(quote)) break;
  }
  if (!take_until(text, separators).empty()) {
    refuse(FW_INVALID_ARGUMENT, "the setting '{}' goes on after its closing quote; put a ; there",
           key);
  }
  return value;
}

}  // namespace

void for_each_setting(const char* settings,
                      const std::function<void(std::string_view, std::string_view)>& set) {
  std::string_view text = or_empty(settings);
  if (constexpr std::string_view mark = "\uFEFF"; text.starts_with(mark)) {
    text.remove_prefix(mark.size());
  }
  for (;;) {
    skip(text, " \t\r;\n");
    if (text.empty()) return;
    const std::string_view key = take_until(text, "=;\n");
    if (key.empty() || !text.starts_with('=')) {
      refuse(FW_INVALID_ARGUMENT, "the setting '{}' is not of the form key = value",
             without_passwords(key));
    }
    text.remove_prefix(1);
    const std::string value = take_value(text, key);
    try {
      set(key, value);
    } catch (const Error& error) {
      throw Error(error.code(),
                  without_passwords(fmt::format("{} = {}: {}", key, value, error.what())));
    }
  }
}

}  // namespace framewell::capi
