#pragma once

#include <string_view>
#include <vector>

namespace framewell::cli {

/// Finite numbers between commas or blanks. Brackets and semicolons count as blanks, so that an
/// array can be pasted as NumPy or OpenCV prints it.
std::vector<double> parse_numbers(std::string_view text);

}  // namespace framewell::cli
