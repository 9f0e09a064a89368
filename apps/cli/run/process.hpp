#pragma once

#include <cstdint>
#include <string_view>

#include "cli/run/plan.hpp"

/// What a process that runs cameras for weeks needs, at its start and when its GPU is lost.
namespace framewell::cli {

/// So many beside the process's own. `remedy` is for the error, if the system allows fewer.
void allow_open_files(std::uint64_t count, std::string_view remedy);
/// Also makes the plan's models show their warm-up.
Runtime start_planned_runtime(Plan& plan, Console& console);

Error loss_of(const Runtime& runtime);
/// Ends the process in a few seconds, with the status of a lost GPU, if it has not ended by then.
void exit_soon();

}  // namespace framewell::cli
