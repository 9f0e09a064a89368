#pragma once

#include <framewell/check.hpp>

#include "engine/hardware.hpp"

namespace framewell {

/// See framewell::check. It leaves CheckOptions::runtime to the caller.
CheckReport check_model(const std::filesystem::path& path, const CheckOptions& options,
                        const Hardware& hardware, const Log& log);

}  // namespace framewell
