#pragma once

#include <span>
#include <string>

#include <framewell/model.hpp>

#include "cli/io/text.hpp"
#include "text/json.hpp"

namespace framewell::cli {

/// A table in the order in which they run, and their sums.
std::string layers_text(std::span<const LayerTime> layers);
Json layers_json(std::span<const LayerTime> layers);

}  // namespace framewell::cli
