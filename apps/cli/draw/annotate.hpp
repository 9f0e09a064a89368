#pragma once

#include <string>
#include <vector>

#include <framewell/frame.hpp>
#include <framewell/result.hpp>

namespace framewell::cli {

/// A copy of a host RGB frame with the result's boxes, or its classes, drawn on it.
Frame annotated(const Frame& rgb, const Result& result, const std::vector<std::string>& labels);

}  // namespace framewell::cli
