#include "cli/monitor/line.hpp"

#include <algorithm>
#include <climits>
#include <clocale>
#include <cwchar>

namespace framewell::cli {
namespace {

struct Prefix {
  std::size_t bytes = 0;
  int width = 0;
};

/// The most of the text that fits into `columns`.
Prefix prefix_of(std::string_view text, int columns) {
  // The output is UTF-8 whatever the user's locale is.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  Prefix prefix;
  while (prefix.bytes < text.size()) {
    std::size_t size = 1;
    while (prefix.bytes + size < text.size() && (text[prefix.bytes + size] & 0xc0) == 0x80) ++size;
    wchar_t character = L'?';
    std::mbstate_t state{};
    std::mbrtowc(&character, &text[prefix.bytes], size, &state);
    const int width = wcwidth(character) < 0 ? 1 : wcwidth(character);
    if (prefix.width + width > columns) break;
    prefix = {prefix.bytes + size, prefix.width + width};
  }
  uselocale(previous);
  return prefix;
}

}  // namespace

int width_of(std::string_view text) { return prefix_of(text, INT_MAX / 2).width; }

std::string repeated(std::string_view text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

Line& Line::add(std::string_view text, Style style) {
  pieces_.emplace_back(text, style);
  width_ += width_of(text);
  return *this;
}

Line& Line::left(std::string_view text, int columns, Style style) {
  const std::string cut = Line().add(text).text(columns, false);
  return add(cut + repeated(" ", columns - width_of(cut)), style);
}

Line& Line::right(std::string_view text, int columns, Style style) {
  return add(repeated(" ", columns - width_of(text)).append(text), style);
}

std::string Line::text(int columns, bool styled) const {
  const bool cut = width_ > columns;
  int room = cut ? columns - 1 : columns;
  std::string all;
  for (const auto& [piece, style] : pieces_) {
    const Prefix fits = prefix_of(piece, room);
    const bool coded = styled && style != Style::plain && fits.bytes > 0;
    if (coded) all += "\x1b[" + std::to_string(static_cast<int>(style)) + 'm';
    all.append(piece, 0, fits.bytes);
    if (coded) all += "\x1b[m";
    if (fits.bytes < piece.size()) break;
    room -= fits.width;
  }
  return cut && columns > 0 ? all + "…" : all;
}

}  // namespace framewell::cli
