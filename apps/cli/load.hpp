#pragma once

#include <framewell/runtime.hpp>

#include "cli/io/console.hpp"
#include "cli/options.hpp"

namespace framewell::cli {

/// It logs to the console, which must outlive all that it makes.
Runtime start_runtime(const CommonOptions& options, Console& console);
Runtime start_runtime(RuntimeOptions options, const std::vector<ModelOptions>& models,
                      Console& console);

void show_warmup(ModelOptions& options, Console& console);

/// Shows the warm-up's progress.
Engine load_model(const Runtime& runtime, const std::filesystem::path& path, ModelOptions options,
                  Console& console);

}  // namespace framewell::cli
