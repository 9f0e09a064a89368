#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <framewell/model.hpp>

/// Values as people type them. Each parser throws an Error that says what it expects.
namespace framewell::typed {

std::int64_t whole_number(std::string_view text, std::int64_t least, std::int64_t most);
int count(std::string_view text, int most);
double number(std::string_view text, double least, double most);
/// Finite ones between commas or blanks, also as NumPy or OpenCV prints them. Else empty.
std::vector<double> numbers(std::string_view text);
/// A finite number, or a fraction such as 1/255.
double ratio(std::string_view text);
/// One number for all channels, or three.
std::array<float, 3> channels(std::string_view text);
bool truth(std::string_view text);
/// From a millisecond to a day.
std::chrono::milliseconds seconds(std::string_view text);
/// An amount with its unit, as in 6GiB.
std::int64_t bytes(std::string_view text);
/// The width and height in WxH, or in one side of a square.
std::array<int, 2> size(std::string_view text);
/// NAME=1x3x48x320 into the shapes, or NAME=1x3x48x32:32x3x48x1280 into the ranges. The name and
/// its sign may be left out.
void shape(std::string_view text, ModelOptions& model);

/// The text's place among the names.
int choice(std::string_view text, const std::vector<std::string>& names);

/// The value of an enumeration, spelled as to_string spells it.
template <typename Enum>
Enum named(std::string_view text, Enum last) {
  std::vector<std::string> names;
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    names.emplace_back(to_string(static_cast<Enum>(value)));
  }
  return static_cast<Enum>(choice(text, names));
}

}  // namespace framewell::typed
