#pragma once

#include <string>

#include "graph/import.hpp"

namespace framewell {

/// Equal for loads that may share a model. It goes by what the files hold, so new weights or labels
/// under an old name make a new model.
std::string identity_of(const graph::Import& model, const ModelOptions& options);

}  // namespace framewell
