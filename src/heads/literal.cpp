#include "heads/literal.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace framewell::heads {
namespace {

void append_utf8(std::string& text, std::uint32_t point) {
  const int trailing = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  const std::uint32_t lead = trailing == 0 ? 0 : 0xFF80U >> trailing;
  text += static_cast<char>(lead | point >> (6 * trailing));
  for (int left = trailing - 1; left >= 0; --left) {
    text += static_cast<char>(0x80 | (point >> (6 * left) & 0x3F));
  }
}

/// Each reader consumes what it recognises, and says whether it did.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool at_end() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.empty();
  }

  bool symbol(char wanted) { return !at_end() && take({&wanted, 1}); }

  template <typename Number>
  bool number(Number& value) {
    if (at_end()) return false;
    const auto parsed = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    rest_.remove_prefix(parsed.ptr - rest_.data());
    return parsed.ec == std::errc();
  }

  bool quoted(std::string& value) {
    const char quote = symbol('"') ? '"' : symbol('\'') ? '\'' : '\0';
    if (quote == '\0') return false;
    while (!rest_.empty()) {
      const char letter = next();
      if (letter == quote) return true;
      if (letter != '\\') {
        value += letter;
      } else if (rest_.empty() || !escape(value)) {
        return false;
      }
    }
    return false;
  }

  /// Reads items up to `close`, which must end the text.
  template <typename Item>
  bool items(char close, Item&& item) {
    while (!symbol(close)) {
      if (!item()) return false;
      if (!symbol(',')) return symbol(close) && at_end();
    }
    return at_end();
  }

 private:
  char next() {
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    return letter;
  }

  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  bool hexadecimal(std::size_t digits, std::uint32_t& value) {
    if (rest_.size() < digits) return false;
    const char* end = rest_.data() + digits;
    if (std::from_chars(rest_.data(), end, value, 16).ptr != end) return false;
    rest_.remove_prefix(digits);
    return true;
  }

  bool escape(std::string& value) {
    const char letter = next();
    if (const auto at = std::string_view("\\'\"/bfnrt").find(letter);
        at != std::string_view::npos) {
      value += "\\'\"/\b\f\n\r\t"[at];
      return true;
    }
    const std::size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    std::uint32_t point = 0;
    if (digits == 0 || !hexadecimal(digits, point)) return false;
    // JSON spells what lies past U+FFFF as two surrogates.
    if (std::uint32_t low = 0; point >> 10 == 0x36) {
      if (!take("\\u") || !hexadecimal(4, low) || low >> 10 != 0x37) return false;
      point = 0x10000 + ((point & 0x3FF) << 10 | (low & 0x3FF));
    }
    if (point > 0x10FFFF || point >> 10 == 0x37) return false;
    append_utf8(value, point);
    return true;
  }

  std::string_view rest_;
};

/// JSON's keys are always quoted.
bool class_number(Scanner& scanner, int& number) {
  std::string key;
  if (!scanner.quoted(key)) return scanner.number(number);
  Scanner digits(key);
  return digits.number(number) && digits.at_end();
}

}  // namespace

std::optional<std::vector<std::string>> parse_names(std::string_view text) {
  Scanner scanner(text);
  std::vector<std::string> names;
  const auto listed = [&] {
    return std::ssize(names) < max_names && scanner.quoted(names.emplace_back());
  };
  const auto numbered = [&] {
    int number = 0;
    if (!class_number(scanner, number) || number < 0 || number >= max_names) return false;
    if (number >= std::ssize(names)) names.resize(number + 1);
    names[number].clear();
    return scanner.symbol(':') && scanner.quoted(names[number]);
  };
  const bool valid = scanner.symbol('{') ? scanner.items('}', numbered)
                                         : scanner.symbol('[') && scanner.items(']', listed);
  if (!valid) return std::nullopt;
  return names;
}

std::optional<std::vector<double>> parse_numbers(std::string_view text) {
  Scanner scanner(text);
  std::vector<double> numbers;
  const auto item = [&] { return scanner.number(numbers.emplace_back()); };
  const bool valid = scanner.symbol('[')   ? scanner.items(']', item)
                     : scanner.symbol('(') ? scanner.items(')', item)
                                           : item() && scanner.at_end();
  if (!valid) return std::nullopt;
  return numbers;
}

}  // namespace framewell::heads
