#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <framewell/error.hpp>

namespace framewell::typed {

/// A value in a TOML file, with its key and its place.
struct Entry {
  enum class Kind { text, number, truth, date, list, table };

  Kind kind = Kind::table;
  std::string key;           ///< An item of a list has the list's.
  std::string value;         ///< As it would be typed in a flag. Empty for a list or table.
  std::vector<Entry> items;  ///< In the file's order.
  const std::filesystem::path* file = nullptr;
  int line = 0;

  /// As "cameras.toml:12".
  std::string place() const;
  [[noreturn]] void refuse(std::string_view why,
                           ErrorCode code = ErrorCode::invalid_argument) const;
  /// The same, after the key and the value.
  [[noreturn]] void refuse_value(std::string_view why,
                                 ErrorCode code = ErrorCode::invalid_argument) const;

  /// What `parse` throws is given this place.
  void give_to(const std::function<void(std::string_view)>& parse, bool join_lists = false) const;

  const Entry* find(std::string_view name) const;
  /// A list's items, or else itself.
  std::vector<const Entry*> each() const;

  /// Text in quotes that is not empty, and may hold a password.
  const std::string& secret_text() const;
  /// The same without one.
  const std::string& text() const;
  /// From the file's folder, unless it is absolute.
  std::filesystem::path path() const;
};

/// The entries point to `file`.
Entry read_toml(const std::filesystem::path& file);

/// Less any password, even where it is a URL that lacks its "://".
std::string shown(std::string_view text);

}  // namespace framewell::typed
