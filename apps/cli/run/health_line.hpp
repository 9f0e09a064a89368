#pragma once

#include <string>

#include <framewell/health.hpp>

namespace framewell::cli {

/// What happened in the `seconds` between two snapshots, and what is wrong now.
std::string health_line(const Health& before, const Health& now, double seconds);

}  // namespace framewell::cli
