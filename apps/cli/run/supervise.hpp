#pragma once

#include "cli/run/scoreboard.hpp"

namespace framewell::cli {

/// Starts the plan's sources, and returns once all have ended and been answered. Meanwhile it shows
/// progress and health, and serves signals. It logs and returns what abandoned the run, if
/// anything. After a lost GPU the process has a few seconds left.
std::optional<Error> supervise(const Plan& plan, const RunOptions& options, const Runtime& runtime,
                               Pipeline& pipeline, Scoreboard& board, Console& console);

}  // namespace framewell::cli
