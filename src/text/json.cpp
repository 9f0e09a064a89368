#include "text/json.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace framewell {
namespace {

template <std::floating_point Number>
std::string shortest(Number number) {
  if (!std::isfinite(number)) return "null";
  std::string text = fmt::format("{}", number);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}

}  // namespace

Json::Json(float number) : text_(shortest(number)) {}

Json::Json(double number) : text_(shortest(number)) {}

Json Json::verbatim(std::string text) {
  Json json;
  json.text_ = std::move(text);
  return json;
}

Json Json::rounded(double number, int decimals) {
  std::int64_t scale = 1;
  for (int place = 0; place < decimals; ++place) scale *= 10;
  const double steps = std::round(number * static_cast<double>(scale));
  if (!(std::abs(steps) < 1e15)) return number;
  // Result lines are mostly these, and whole numbers print several times faster.
  const auto size = static_cast<std::int64_t>(std::abs(steps));
  std::array<char, 48> digits{'-'};
  char* const point = std::to_chars(digits.data() + 1, digits.data() + 24, size / scale).ptr;
  char* end = std::to_chars(point, point + 24, (scale + size % scale) * 10).ptr;
  *point = '.';
  while (end - point > 2 && end[-1] == '0') --end;
  Json json;
  json.text_.assign(digits.data() + (steps < 0 ? 0 : 1), end);
  return json;
}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json object;
  object.text_ = "{}";
  for (const auto& [key, value] : members) object.add(key, value);
  return object;
}

Json& Json::add(std::string_view key, const Json& value) {
  text_.pop_back();
  if (text_.size() > 1) text_ += ',';
  text_.append(json_string(key)).append(1, ':').append(value.text_) += '}';
  return *this;
}

void Json::insert(std::string_view entry) {
  const char closing = text_.back();
  text_.pop_back();
  if (text_.size() > 1) text_ += ',';
  text_ += entry;
  text_ += closing;
}

}  // namespace framewell
