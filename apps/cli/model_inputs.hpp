#pragma once

#include <string>

#include <framewell/model.hpp>

namespace framewell::cli {

/// The input that the user names with `flag`. No name means the model's only input.
const TensorInfo& input_named(const ModelInfo& model, const std::string& name,
                              std::string_view flag);

/// What to warm up for data of `shape`. Refuses what the input cannot take before time is spent on
/// loading. Any number of rows fits a batch of 1, as the engine runs them side by side.
Shape shape_to_load(const TensorInfo& input, const Shape& shape);

}  // namespace framewell::cli
