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
  ClipOptions signalled;       ///< What SIGUSR1 saves.
  SourceSpec source_defaults;  ///< For cameras that come later.
  ModelOptions other_models;   ///< The flags that suit any model.
};

/// It may have no source, and then needs no model.
Plan plan_work(const RunOptions& options, Console& console);
/// Refuses flags that none of its sources heeds, nor any of the kinds that `more` shows.
void refuse_idle_flags(const Plan& plan, const RunOptions& options,
                       std::vector<SourceSpec> more = {});
/// Both of those, for a plan that has all of its sources.
Plan plan_run(const RunOptions& options, Console& console);

}  // namespace framewell::cli
