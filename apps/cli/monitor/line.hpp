#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace framewell::cli {

/// The values are the terminal's codes.
enum class Style {
  plain = 0,
  bold = 1,
  dim = 2,
  inverse = 7,
  red = 31,
  green = 32,
  yellow = 33,
  cyan = 36
};

/// A line for a terminal, which measures its text in columns. Text must be printable().
class Line {
 public:
  Line& add(std::string_view text, Style style = Style::plain);
  /// Padded or cut to `columns`.
  Line& left(std::string_view text, int columns, Style style = Style::plain);
  /// Padded, but never cut, as a cut number is a wrong one.
  Line& right(std::string_view text, int columns, Style style = Style::plain);

  int width() const noexcept { return width_; }
  /// What does not fit into `columns` gives way to an ellipsis.
  std::string text(int columns, bool styled) const;

 private:
  std::vector<std::pair<std::string, Style>> pieces_;
  int width_ = 0;
};

int width_of(std::string_view text);
std::string repeated(std::string_view text, int count);

}  // namespace framewell::cli
