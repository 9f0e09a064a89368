#pragma once

#include <framewell/check.hpp>

#include "engine/model.hpp"

namespace framewell {

/// A dense tensor for each input: the user's, the prepared frame, or else noise. A model that takes
/// frames gets a picture of noise, so that its values have the range that it expects.
NamedTensors inputs_to_check(const Model& model, const CheckOptions& options);

}  // namespace framewell
