#include "cli/io/npy_header.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "cli/status.hpp"

namespace framewell::cli {
namespace {

constexpr char host_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char other_order = host_order == '<' ? '>' : '<';

// In the order of DataType.
constexpr std::array<std::string_view, 12> type_codes{"f4", "f2", "f8", "i1", "i2", "i4",
                                                      "i8", "u1", "u2", "u4", "u8", "b1"};

[[noreturn]] void damaged() { refuse("its header is damaged; save it again with numpy.save"); }

// Skips blanks, and then `word` if that comes next.
bool take(std::string_view& text, std::string_view word) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

std::string_view after_key(std::string_view text, std::string_view key) {
  for (const char quote : {'\'', '"'}) {
    const auto at = text.find(fmt::format("{0}{1}{0}", quote, key));
    if (at == std::string_view::npos) continue;
    text.remove_prefix(at + key.size() + 2);
    if (take(text, ":")) return text;
  }
  damaged();
}

void parse_type(std::string_view text, NpyHeader& header) {
  if (take(text, "[")) refuse("it holds records; save one field as a plain array");
  if (!take(text, "'") && !take(text, "\"")) damaged();
  const std::string_view description = text.substr(0, text.find_first_of("'\""));
  const std::string_view code =
      description.substr(std::min(description.find_first_not_of("<>|="), description.size()));
  const auto* found = std::find(type_codes.begin(), type_codes.end(), code);
  if (found == type_codes.end()) {
    fail(ErrorCode::unsupported,
         "its type '{:.20}' is not supported; save it as a bool, integer or float of up to 64 bits",
         description);
  }
  header.type = static_cast<DataType>(found - type_codes.begin());
  header.swapped = description.starts_with(other_order);
}

Shape parse_shape(std::string_view text) {
  if (!take(text, "(")) damaged();
  Shape shape;
  while (!take(text, ")")) {
    std::int64_t side = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), side);
    if (error != std::errc() || side < 0) damaged();
    shape.push_back(side);
    text.remove_prefix(end - text.data());
    take(text, "L");  // As Python 2 wrote its integers.
    if (!take(text, ",") && !text.starts_with(')')) damaged();
  }
  return shape;
}

}  // namespace

NpyHeader parse_npy_header(std::string_view text) {
  NpyHeader header;
  parse_type(after_key(text, "descr"), header);
  std::string_view order = after_key(text, "fortran_order");
  header.fortran_order = take(order, "True");
  if (!header.fortran_order && !take(order, "False")) damaged();
  header.shape = parse_shape(after_key(text, "shape"));
  return header;
}

std::string npy_header_text(DataType type, const Shape& shape) {
  std::string sides;
  for (const std::int64_t side : shape) sides += fmt::format("{}, ", side);
  return fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                     size_of(type) == 1 ? '|' : host_order,
                     type_codes.at(static_cast<std::size_t>(type)), sides);
}

}  // namespace framewell::cli
