#pragma once

#include <span>
#include <vector>

#include <framewell/check.hpp>

#include "heads/head_spec.hpp"

namespace framewell {

/// One for each output, or two where `head` finds boxes beside scores in it: coordinates in
/// pixels would drown the scores.
std::vector<OutputDifference> compare_outputs(std::span<const TensorInfo> outputs,
                                              const NamedTensors& actual,
                                              const NamedTensors& expected,
                                              const HeadSpec& head = {});

double largest_error(std::span<const OutputDifference> errors);

}  // namespace framewell
