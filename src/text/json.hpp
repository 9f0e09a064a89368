#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "text/escape.hpp"

namespace framewell {

/// A JSON value, kept as its text: a float32 keeps its short spelling, and a label that is escaped
/// once costs a copy from then on. NaN and the infinities are null.
class Json {
 public:
  Json() = default;
  Json(std::string_view text) : text_(json_string(text)) {}
  Json(const std::string& text) : Json(std::string_view{text}) {}
  Json(const char* text) : Json(std::string_view{text}) {}
  Json(float number);
  Json(double number);
  template <std::integral Number>
  Json(Number number) : text_(fmt::format("{}", number)) {}
  template <typename Value>
  Json(const std::optional<Value>& value) : Json(value ? Json(*value) : Json()) {}

  /// Of text that is JSON already.
  static Json verbatim(std::string text);
  static Json unless_empty(std::string_view text) { return text.empty() ? Json() : Json(text); }
  static Json rounded(double number, int decimals);
  static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});

  /// An object of a map's entries, whose keys `name` spells.
  template <typename Map, typename Name>
  static Json keyed(const Map& entries, const Name& name) {
    Json members = object();
    for (const auto& [key, value] : entries) members.add(name(key), value);
    return members;
  }

  template <typename Items, typename Convert>
  static Json array(const Items& items, const Convert& convert) {
    Json list;
    list.text_ = "[]";
    for (const auto& item : items) list.insert(Json{convert(item)}.text_);
    return list;
  }

  template <typename Items>
  static Json array(const Items& items) {
    return array(items, [](const auto& item) { return Json(item); });
  }

  /// Adds a member to an object.
  Json& add(std::string_view key, const Json& value);

  const std::string& text() const noexcept { return text_; }
  std::string line() const { return text_ + '\n'; }

 private:
  void insert(std::string_view entry);

  std::string text_ = "null";
};

}  // namespace framewell
