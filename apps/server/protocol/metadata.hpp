#pragma once

#include <span>
#include <string>

#include "server/models/repository.hpp"
#include "server/protocol/head_outputs.hpp"
#include "text/json.hpp"

namespace framewell::server::protocol {

Json model_metadata(const std::string& name, const ServedModel& model);
/// What Triton's clients read of its model configuration.
Json model_config(const std::string& name, const ServedModel& model);

/// Whether the first axis of every input and output counts a batch's items.
bool has_batch_axis(const ModelInfo& model);

/// Refuses a name that is none of the model's own outputs, and lists those and `others`.
void check_has_output(const ModelInfo& model, const std::string& name,
                      std::span<const HeadOutput> others = {});

}  // namespace framewell::server::protocol
