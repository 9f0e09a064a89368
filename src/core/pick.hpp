#pragma once

#include <initializer_list>
#include <string_view>

namespace framewell {

/// An enumerator's name, from the names of all in their order.
template <typename Enum>
std::string_view pick(Enum value, std::initializer_list<std::string_view> names) noexcept {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names.begin()[index] : "unknown";
}

}  // namespace framewell
