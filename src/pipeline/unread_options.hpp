#pragma once

#include "core/log.hpp"
#include "pipeline/plan.hpp"

namespace framewell::pipeline {

/// Warns of each threshold that a stage has changed, and that its model's head does not read.
void warn_of_unread_options(const Plan& plan, const Log& log);

}  // namespace framewell::pipeline
