#pragma once

#include <framewell/result.hpp>

#include "cli/flags.hpp"

namespace framewell::cli {

/// --camera, --lens, --fisheye, --lens-zoom and --calibrated.
FlagGroup lens_flags(Correction& correction);

/// Refuses a flag without the one that it depends on.
void check_lens_flags(const Correction& correction);

}  // namespace framewell::cli
