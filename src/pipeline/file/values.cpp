#include "pipeline/file/values.hpp"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <optional>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "core/nearest.hpp"
#include "video/url.hpp"

namespace framewell::typed {
namespace {

constexpr ErrorCode invalid = ErrorCode::invalid_argument;

template <typename Number>
std::optional<Number> number_in(std::string_view text) {
  Number value{};
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  // Most end up in a float.
  const bool fits = std::abs(static_cast<double>(value)) <= FLT_MAX;
  return error == std::errc() && end == last && fits ? std::optional(value) : std::nullopt;
}

std::vector<std::string_view> pieces_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (true) {
    const auto end = text.find_first_of(separators);
    std::string_view& piece = pieces.emplace_back(text.substr(0, end));
    piece = piece.substr(0, piece.find_last_not_of(' ') + 1);
    piece.remove_prefix(std::min(piece.find_first_not_of(' '), piece.size()));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

/// Empty unless all are positive whole numbers.
Shape sides_in(std::string_view text) {
  // As Python and the library's own messages print a shape.
  if (text.size() > 2 && (text.starts_with('[') || text.starts_with('(')) &&
      (text.ends_with(']') || text.ends_with(')'))) {
    text = text.substr(1, text.size() - 2);
  }
  Shape sides;
  for (const std::string_view piece : pieces_of(text, "xX,")) {
    sides.push_back(number_in<std::int64_t>(piece).value_or(0));
    if (sides.back() < 1) return {};
  }
  return sides;
}

}  // namespace

std::int64_t whole_number(std::string_view text, std::int64_t least, std::int64_t most) {
  const auto value = number_in<std::int64_t>(text);
  if (value && *value >= least && *value <= most) return *value;
  if (most == INT64_MAX) fail(invalid, "expected a whole number of {} or more", least);
  fail(invalid, "expected a whole number from {} to {}", least, most);
}

int count(std::string_view text, int most) { return static_cast<int>(whole_number(text, 1, most)); }

double number(std::string_view text, double least, double most) {
  const auto value = number_in<double>(text);
  if (value && *value >= least && *value <= most) return *value;
  fail(invalid, "expected a number from {} to {}", least, most);
}

std::vector<double> numbers(std::string_view text) {
  std::vector<double> values;
  for (const std::string_view between_commas : pieces_of(text, ",")) {
    const std::size_t before = values.size();
    for (std::string_view piece : pieces_of(between_commas, " \t\r\n;[]()")) {
      if (piece.empty()) continue;
      const auto value = number_in<double>(piece.substr(piece.starts_with('+') ? 1 : 0));
      if (!value) return {};
      values.push_back(*value);
    }
    if (values.size() == before) return {};
  }
  return values;
}

double ratio(std::string_view text) {
  const auto pieces = pieces_of(text, "/");
  const double above = number_in<double>(pieces.front()).value_or(NAN);
  const double below = pieces.size() == 1 ? 1 : number_in<double>(pieces.back()).value_or(NAN);
  if (pieces.size() > 2 || !(std::abs(above / below) <= FLT_MAX)) {
    fail(invalid, "expected a number, or a fraction such as 1/255");
  }
  return above / below;
}

std::array<float, 3> channels(std::string_view text) {
  const std::vector<double> values = numbers(text);
  if (values.size() != 1 && values.size() != 3) {
    fail(invalid, "expected one number, or three as in 0.485,0.456,0.406");
  }
  const auto at = [&](std::size_t index) {
    return static_cast<float>(values[index % values.size()]);
  };
  return {at(0), at(1), at(2)};
}

bool truth(std::string_view text) {
  if (text != "true" && text != "false") fail(invalid, "expected true or false");
  return text == "true";
}

std::chrono::milliseconds seconds(std::string_view text) {
  const double value = number_in<double>(text).value_or(0);
  if (value < 0.001 || value > 86'400)
    fail(invalid, "expected a number of seconds from 0.001 to 86400");
  return std::chrono::milliseconds(std::llround(value * 1000));
}

std::int64_t bytes(std::string_view text) {
  std::string word = video::lower_case(text);
  std::erase(word, ' ');
  if (const std::size_t unit = word.find_first_of("kmgt"); unit != std::string::npos) {
    const std::string rest = word.substr(unit + 1);
    const auto power = static_cast<double>(std::string_view("kmgt").find(word[unit]) + 1);
    const double amount = number_in<double>(word.substr(0, unit)).value_or(0) *
                          std::pow(rest == "b" ? 1000 : 1024, power);
    const bool known = rest.empty() || rest == "b" || rest == "i" || rest == "ib";
    if (known && amount >= 1 && amount < 0x1p60) return std::llround(amount);
  }
  fail(invalid, "expected an amount with its unit, such as 6GiB, 512MiB or 1.5GB");
}

std::array<int, 2> size(std::string_view text) {
  const Shape sides = sides_in(text);
  if (sides.empty() || sides.size() > 2)
    fail(invalid, "expected a width and height, as in 640x480");
  if (std::max(sides.front(), sides.back()) > limits::frame_side) {
    fail(ErrorCode::limit_exceeded, "the limit for a side is {} pixels", limits::frame_side);
  }
  return {static_cast<int>(sides.front()), static_cast<int>(sides.back())};
}

void shape(std::string_view text, ModelOptions& model) {
  const auto sign = text.rfind('=');
  const bool has_name = sign != std::string_view::npos;
  const std::string name(has_name ? text.substr(0, sign) : "");
  const auto ends = pieces_of(has_name ? text.substr(sign + 1) : text, ":");
  const ShapeRange range{sides_in(ends.front()), sides_in(ends.back())};
  if (ends.size() > 2 || range.least.empty() || range.least.size() != range.most.size()) {
    fail(invalid,
         "expected an input's name and sides, as in x=1x3x48x320 or x=1x3x48x32:32x3x48x1280");
  }
  const bool first = ends.size() == 2 ? model.ranges.emplace(name, range).second
                                      : model.shapes.emplace(name, range.least).second;
  if (!first) fail(invalid, "an input has one shape or one range, as in x=1x3x48x32:32x3x48x1280");
}

int choice(std::string_view text, const std::vector<std::string>& names) {
  const auto found = std::find(names.begin(), names.end(), text);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  std::string all;
  for (const std::string& name : names) all += (all.empty() ? "" : ", ") + name;
  const std::string advice = advice_for(text, names);
  fail(invalid, "expected one of {}{}", all, advice.ends_with('?') ? "; " + advice : "");
}

}  // namespace framewell::typed
