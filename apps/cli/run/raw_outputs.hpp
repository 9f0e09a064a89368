#pragma once

#include <framewell/tensor.hpp>

#include "cli/io/json.hpp"

namespace framewell::cli {

/// Each tensor's type, shape and values.
Json outputs_json(const NamedTensors& outputs);

}  // namespace framewell::cli
