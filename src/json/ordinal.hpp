#pragma once

#include <framewell/memory.hpp>

#include "text/json.hpp"

namespace framewell {

/// A GPU's CUDA ordinal, or null for the host.
inline Json ordinal_json(int gpu) { return gpu == Location::host ? Json() : Json(gpu); }

}  // namespace framewell
