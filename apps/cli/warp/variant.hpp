#pragma once

#include <filesystem>
#include <string>

#include "cli/io/text.hpp"
#include "cli/warp/options.hpp"
#include "text/json.hpp"

namespace framewell::cli {

/// Where one variant goes. What was not asked for is empty.
struct VariantFiles {
  std::filesystem::path image;
  std::filesystem::path labels;
  std::filesystem::path preview;
};

/// Refuses a name that is an input's, another output's, or not a plain file's.
std::vector<VariantFiles> variant_files(const WarpCommandOptions& options);

/// Each step's flag, whether it fired, and if so the numbers that were drawn for it.
Json steps_json(const Draw& drawn, const WarpCommandOptions& options);

}  // namespace framewell::cli
