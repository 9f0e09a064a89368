#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace framewell::fuzz {

/// The model with a few of its operators, wires, attributes, shapes, types or values changed.
/// Nearly all changes to its bytes would only break the parser. Nothing where it does not parse.
std::optional<std::string> mutate(std::string_view bytes, unsigned seed);

}  // namespace framewell::fuzz
