#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// The folder that clients load from. An empty path is a folder with nothing in it.
namespace framewell::server {

/// Its NAME.onnx, if that is a plain file and not hidden, or a link to one within the folder.
std::optional<std::filesystem::path> model_file(const std::filesystem::path& folder,
                                                const std::string& name);

/// The names for which model_file() finds one.
std::vector<std::string> model_names(const std::filesystem::path& folder);

}  // namespace framewell::server
