#pragma once

#include <memory>
#include <string>
#include <vector>

#include <framewell/pipeline.hpp>

namespace framewell::pipeline {

/// A model as it was loaded. A reload changes what the engine runs, and none of the rest.
struct PlannedModel {
  std::string key;
  Engine engine;
  std::shared_ptr<const ModelInfo> info;
  int max_batch = 1;
  int max_queue = 1;
  bool on_gpu = false;
};

/// A spec that has been checked, with its models loaded.
struct Plan {
  Plan(const Runtime& runtime, const PipelineSpec& spec);

  /// Throws, with the nearest key, for one that it lacks.
  int model_index(const std::string& key) const;

  std::vector<StageSpec> stages;  ///< Each has its name, and a priority raised by its depth.
  std::vector<ClipRule> clips;    ///< Each has its name.
  std::vector<PlannedModel> models;
};

}  // namespace framewell::pipeline
