#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <framewell/pipeline.hpp>

#include "cli/io/console.hpp"
#include "cli/options.hpp"

namespace framewell::cli {

struct PlannedSource {
  SourceSpec spec;
  std::string label;  ///< What results call it. Unlike the spec's name, it need not be unique.
};

/// What a run is to do, whether flags or a file described it.
struct Plan {
  std::filesystem::path file;  ///< Empty with --model.
  RuntimeOptions runtime;
  PipelineSpec pipeline;  ///< Without its sources, which start once the outputs are open.
  std::vector<PlannedSource> sources;
  ClipOptions signalled;  ///< What SIGUSR1 saves.
};

Plan plan_run(const RunOptions& options, Console& console);

}  // namespace framewell::cli
