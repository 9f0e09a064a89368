#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <framewell/model.hpp>

namespace framewell::cli {

using InputFiles = std::map<std::string, std::filesystem::path>;

/// From the values of --input, which are NAME=FILE or FILE.
InputFiles input_files(const std::vector<std::string>& typed, const ModelInfo& info);

/// Refuses a file that holds another type than its input.
NamedTensors read_inputs(const InputFiles& files, const ModelInfo& info);

}  // namespace framewell::cli
