#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Metadata values, as Python's repr or as JSON writes them. Each returns nothing for other text.
namespace framewell::heads {

/// The most classes that metadata can name.
inline constexpr int max_names = 1 << 20;

/// A list of names, or a dictionary from class numbers to names. A class left out has an empty one.
std::optional<std::vector<std::string>> parse_names(std::string_view text);

/// One number, or a list or tuple of them.
std::optional<std::vector<double>> parse_numbers(std::string_view text);

}  // namespace framewell::heads
