#pragma once

#include <vector>

#include <framewell/frame.hpp>
#include <framewell/pipeline.hpp>

namespace framewell::cli {

/// A copy of a host RGB frame with the stages' boxes, tracks, classes and text drawn on it.
Frame annotated(const Frame& rgb, const std::vector<StageResult>& stages);

}  // namespace framewell::cli
