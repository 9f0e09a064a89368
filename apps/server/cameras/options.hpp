#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include <framewell/pipeline.hpp>

namespace framewell::server {

struct CamerasOptions {
  /// A pipeline file's, without its sources. Its models are the repository's of those names.
  std::optional<PipelineSpec> pipeline;
  std::string model;  ///< Without a pipeline, for a camera that names none. May be empty.
  StageSpec stage;    ///< What a camera's stage starts from, if it goes through one model.
  std::vector<ClipRule> clips;      ///< For the stage of `model`.
  std::vector<SourceSpec> sources;  ///< The operator's own, which may be files.
  SourceSpec source_defaults;       ///< For those that clients add.
  std::set<std::string> schemes{"rtsp", "rtsps"};
  LogSink log;
};

}  // namespace framewell::server
