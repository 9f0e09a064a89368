#pragma once

/// Printable ASCII in 5 by 8 dots, of which the last row is for descenders.
namespace framewell::cli::font {

inline constexpr int width = 5;
inline constexpr int height = 8;
inline constexpr int advance = width + 1;

constexpr bool has(char character) { return character >= ' ' && character <= '~'; }

bool dot(char character, int column, int row);

}  // namespace framewell::cli::font
