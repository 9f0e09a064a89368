#pragma once

#include <string>
#include <vector>

#include <framewell/pipeline.hpp>

namespace framewell::cli {

/// Gives the stage the classes of --classes: lists of names and numbers with commas between.
void choose_classes(std::string_view flag, const std::vector<std::string>& lists,
                    const ModelInfo& model, StageSpec& stage);

}  // namespace framewell::cli
