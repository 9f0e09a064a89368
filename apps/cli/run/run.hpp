#pragma once

#include "cli/run/plan.hpp"
#include "cli/status.hpp"

namespace framewell::cli {

/// All of `run` that follows the start of its runtime, which took `start_seconds`.
ExitStatus run_plan(const Plan& plan, const RunOptions& options, const Runtime& runtime,
                    double start_seconds, Console& console);

}  // namespace framewell::cli
