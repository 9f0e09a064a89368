#pragma once

#include <optional>

#include "core/log.hpp"
#include "engine/check/comparison.hpp"

namespace framewell {

/// For a model whose outputs are off by `error`, which is past `tolerance`. It bisects twice: for
/// the shortest start of the model that spoils the outputs, and for the least of it that still
/// does.
std::optional<DifferingLayer> find_first_difference(const Comparison& comparison, double error,
                                                    double tolerance, const Log& log);

}  // namespace framewell
