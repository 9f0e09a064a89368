#include "server/http/target.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace framewell::server {
namespace {

std::string percent_decoded(std::string_view text, char plus) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at] == '+' ? plus : text[at];
      continue;
    }
    const std::string_view digits = text.substr(at + 1, 2);
    std::uint8_t byte = 0;
    if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2 ||
        byte == 0) {
      refuse(Status::bad_request, "a % in the URL must begin an escape from %01 to %FF");
    }
    decoded += static_cast<char>(byte);
    at += 2;
  }
  return decoded;
}

std::pair<std::string_view, std::string_view> cut_at(std::string_view text, char mark) {
  const std::size_t at = std::min(text.find(mark), text.size());
  return {text.substr(0, at), text.substr(std::min(at + 1, text.size()))};
}

}  // namespace

std::vector<std::string_view> pieces_of(std::string_view text, char mark) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) std::tie(pieces.emplace_back(), text) = cut_at(text, mark);
  return pieces;
}

void read_target(std::string_view target, Request& request) {
  if (!target.starts_with('/')) refuse(Status::bad_request, "the path must begin with a slash");
  const auto [path, query] = cut_at(target.substr(1), '?');
  for (const std::string_view segment : pieces_of(path, '/'))
    request.path.push_back(percent_decoded(segment, '+'));
  for (const std::string_view field : pieces_of(query, '&')) {
    const auto [key, value] = cut_at(field, '=');
    if (!field.empty())
      request.query.emplace(percent_decoded(key, ' '), percent_decoded(value, ' '));
  }
}

}  // namespace framewell::server
