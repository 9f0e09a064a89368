#pragma once

#include <framewell/tensor.hpp>

#include "text/json.hpp"

namespace framewell {

/// Each tensor's type, shape and values. Those in GPU memory are null.
Json outputs_json(const NamedTensors& outputs);

}  // namespace framewell
