#include "cli/values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include <framewell/limits.hpp>

#include "cli/io/text.hpp"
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

// Empty unless all are positive whole numbers.
Shape sides_in(std::string_view text) {
  // As Python and the library's own messages print a shape.
  if (text.size() > 2 && (text.starts_with('[') || text.starts_with('(')) &&
      (text.ends_with(']') || text.ends_with(')'))) {
    text = text.substr(1, text.size() - 2);
  }
  Shape sides;
  for (const std::string_view piece : split(text, "xX,")) {
    sides.push_back(number_in<std::int64_t>(piece).value_or(0));
    if (sides.back() < 1) return {};
  }
  return sides;
}

// A name wins over a number, and selects every class that bears it.
std::vector<int> classes_named(std::string_view name, const std::vector<std::string>& labels) {
  std::vector<int> classes;
  for (int id = 0; id < std::ssize(labels); ++id) {
    if (labels[id] == name) classes.push_back(id);
  }
  const int number = number_in<int>(name).value_or(-1);
  if (classes.empty() && number >= 0 && number < std::ssize(labels)) classes.push_back(number);
  return classes;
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

float parse_ratio(std::string_view text) {
  const auto pieces = split(text, "/");
  const float above = number_in<float>(pieces.front()).value_or(NAN);
  const float below = pieces.size() == 1 ? 1 : number_in<float>(pieces.back()).value_or(NAN);
  if (pieces.size() > 2 || !std::isfinite(above / below)) {
    refuse("expected a number, or a fraction such as 1/255");
  }
  return above / below;
}

std::array<float, 3> parse_channels(std::string_view text) {
  const auto pieces = split(text, ",");
  std::array<float, 3> values{};
  for (std::size_t channel = 0; channel < values.size(); ++channel) {
    const auto number = number_in<float>(pieces[channel % pieces.size()]);
    if (!number || (pieces.size() != 1 && pieces.size() != values.size())) {
      refuse("expected one number, or three as in 0.485,0.456,0.406");
    }
    values[channel] = *number;
  }
  return values;
}

Size parse_size(std::string_view text) {
  const Shape sides = sides_in(text);
  if (sides.empty() || sides.size() > 2) refuse("expected a width and height, as in 640x480");
  if (std::max(sides.front(), sides.back()) > limits::frame_side) {
    fail(ErrorCode::limit_exceeded, "the limit for a side is {} pixels", limits::frame_side);
  }
  return {static_cast<int>(sides.front()), static_cast<int>(sides.back())};
}

void parse_shape(std::string_view text, ModelOptions& model) {
  const auto sign = text.rfind('=');
  const bool named = sign != std::string_view::npos;
  const std::string name(named ? text.substr(0, sign) : "");
  const auto ends = split(named ? text.substr(sign + 1) : text, ":");
  const ShapeRange range{sides_in(ends.front()), sides_in(ends.back())};
  if (ends.size() > 2 || range.least.empty() || range.least.size() != range.most.size()) {
    refuse("expected an input's name and sides, as in x=1x3x48x320 or x=1x3x48x32:32x3x48x1280");
  }
  const bool first = ends.size() == 2 ? model.ranges.emplace(name, range).second
                                      : model.shapes.emplace(name, range.least).second;
  if (!first) refuse("an input has one shape or one range, as in x=1x3x48x32:32x3x48x1280");
}

std::vector<int> parse_classes(const std::vector<std::string>& lists,
                               const std::vector<std::string>& labels) {
  if (!lists.empty() && labels.empty()) refuse("--classes: this model's results have no classes");
  std::vector<int> classes;
  for (const std::string& typed : lists) {
    // A URL typed here by mistake could not be recognised once it is split.
    const std::string list = redacted(typed);
    // ImageNet's names hold commas.
    const bool one_name = !classes_named(list, labels).empty();
    for (const std::string_view name : split(list, one_name ? "" : ",")) {
      const std::vector<int> named = classes_named(name, labels);
      if (named.empty()) {
        refuse(
            "--classes: the model has no class '{}'; give a number from 0 to {}, or a name that "
            "`framewell inspect` lists",
            name, labels.size() - 1);
      }
      classes.insert(classes.end(), named.begin(), named.end());
    }
  }
  std::sort(classes.begin(), classes.end());
  classes.erase(std::unique(classes.begin(), classes.end()), classes.end());
  return classes;
}

}  // namespace framewell::cli
