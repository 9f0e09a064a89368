#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/options.hpp"

/// The values of flags. Each parser throws an Error that says what it expects.
namespace framewell::cli {

/// The pieces, without the blanks around them.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most);
float parse_number(std::string_view text, float least, float most);
/// A finite number, or a fraction such as 1/255.
float parse_ratio(std::string_view text);
/// One number for all channels, or three.
std::array<float, 3> parse_channels(std::string_view text);
/// WxH, or one side of a square.
Size parse_size(std::string_view text);
/// NAME=1x3x48x320 into the shapes, or NAME=1x3x48x32:32x3x48x1280 into the ranges. The name and
/// its sign may be left out.
void parse_shape(std::string_view text, ModelOptions& model);

/// The classes that comma-separated lists of names and numbers select.
std::vector<int> parse_classes(const std::vector<std::string>& lists,
                               const std::vector<std::string>& labels);

}  // namespace framewell::cli
