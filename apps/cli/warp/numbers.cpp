#include "cli/warp/numbers.hpp"

#include <charconv>
#include <cmath>

#include "cli/status.hpp"
#include "cli/values.hpp"

namespace framewell::cli {

std::vector<double> parse_numbers(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string_view between_commas : split(text, ",")) {
    const std::size_t before = numbers.size();
    for (std::string_view piece : split(between_commas, " \t\r\n;[]()")) {
      if (piece.empty()) continue;
      if (piece.starts_with('+')) piece.remove_prefix(1);
      const char* const last = piece.data() + piece.size();
      const auto [end, error] = std::from_chars(piece.data(), last, numbers.emplace_back());
      if (error != std::errc() || end != last || !std::isfinite(numbers.back())) {
        refuse("expected finite numbers with commas between them");
      }
    }
    if (numbers.size() == before) refuse("a number is missing");
  }
  return numbers;
}

}  // namespace framewell::cli
