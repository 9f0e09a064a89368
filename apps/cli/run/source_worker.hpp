#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <framewell/runtime.hpp>

#include "cli/io/file_names.hpp"
#include "cli/options.hpp"
#include "cli/run/result_line.hpp"
#include "cli/run/scoreboard.hpp"

namespace framewell::cli {

/// What the sources of one run share.
struct RunContext {
  const RunOptions& options;
  const Runtime& runtime;
  const Engine& engine;
  const RequestOptions& request;
  const ResultLines& lines;
  const FileSet& kept;  ///< What no output may replace.
  Scoreboard& scoreboard;
  /// Returns false once nobody reads. Safe from any thread.
  std::function<bool(std::string_view)> write_line;
};

/// Takes source `index` through the model to its end, and reports all failures to the scoreboard.
void run_source(const RunContext& run, std::size_t index, const std::string& output_name);

}  // namespace framewell::cli
