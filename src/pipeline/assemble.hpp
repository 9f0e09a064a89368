#pragma once

#include <span>

#include "pipeline/job.hpp"

namespace framewell::pipeline {

/// Turns a job's runs into its result, timing and error, and fills in its memos. `parents` has each
/// run's earlier one, if any. Call it for a source's frames in their order.
void assemble(Job& job, std::span<const std::optional<int>> parents);

}  // namespace framewell::pipeline
