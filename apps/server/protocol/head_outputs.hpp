#pragma once

#include <span>
#include <string_view>

#include <framewell/result.hpp>

#include "server/protocol/output.hpp"

namespace framewell::server::protocol {

/// A part of a head's results as a tensor, with a row for each frame.
struct HeadOutput {
  std::string_view name;
  std::string_view datatype;
  Shape shape;
  OutputData (*make)(std::span<const Result> results);
};

/// None for the raw head.
std::span<const HeadOutput> head_outputs(const ModelInfo& model);
/// Null if it has none of this name.
const HeadOutput* head_output(const ModelInfo& model, std::string_view name);

}  // namespace framewell::server::protocol
