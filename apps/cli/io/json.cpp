#include "cli/io/json.hpp"

#include <algorithm>
#include <cmath>

namespace framewell::cli {
namespace {

template <std::floating_point Number>
std::string shortest(Number number) {
  if (!std::isfinite(number)) return "null";
  std::string text = fmt::format("{}", number);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}

// Nearly every key is one of ours, which need no escaping.
std::string key_text(std::string_view key) {
  const bool plain = std::all_of(key.begin(), key.end(),
                                 [](char c) { return (c >= 'a' && c <= 'z') || c == '_'; });
  return plain ? fmt::format("\"{}\"", key) : json_string(key);
}

}  // namespace

Json::Json(float number) : text_(shortest(number)) {}

Json::Json(double number) : text_(shortest(number)) {}

Json Json::rounded(double number, int decimals) {
  const double steps = std::pow(10.0, decimals);
  return std::round(number * steps) / steps + 0.0;  // The sum turns -0.0 into 0.0.
}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json object;
  object.text_ = "{}";
  for (const auto& [key, value] : members) object.add(key, value);
  return object;
}

Json& Json::add(std::string_view key, const Json& value) {
  insert(key_text(key) + ':' + value.text_);
  return *this;
}

void Json::insert(std::string_view entry) {
  const char closing = text_.back();
  text_.pop_back();
  if (text_.size() > 1) text_ += ',';
  text_ += entry;
  text_ += closing;
}

}  // namespace framewell::cli
