#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <framewell/tensor.hpp>

namespace framewell::cli {

/// A step as its flag gave it. What it means depends on the input's axes.
struct TypedStep {
  std::string name;  ///< The flag, less its dashes.
  std::string text;
  double probability = 1;
  /// The ends of each number's range. For a shape, these are its corner.
  std::vector<double> low;
  std::vector<double> high;
  Shape shape;
  bool width_first = false;  ///< The shape was typed as WxH.
};

/// Numbers or LOW:HIGH ranges, and then @PROBABILITY if it is not certain. A shape may have
/// +CORNER.
TypedStep parse_step(std::string_view name, std::string_view text);

}  // namespace framewell::cli
