#pragma once

#include <framewell/pipeline.hpp>

namespace framewell::replay {

/// Whether its stage, at any depth, reported what it looks for.
bool fires(const ClipRule& rule, const std::vector<StageResult>& results);

/// These throw ErrorCode::invalid_argument.
void check_options(const ReplayOptions& options);
void check_options(const ClipOptions& options);

}  // namespace framewell::replay
