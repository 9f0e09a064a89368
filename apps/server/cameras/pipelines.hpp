#pragma once

#include "server/cameras/camera_pipeline.hpp"
#include "server/cameras/options.hpp"

namespace framewell::server {

/// Starts a pipeline for a model's first camera. It ends with the last that holds it, so that the
/// model can be unloaded. For one thread at a time.
class CameraPipelines {
 public:
  CameraPipelines(Runtime runtime, Repository& repository, const Events& events, Previews& previews,
                  const CamerasOptions& options);

  /// For a camera that names none. Nothing means the pipeline file's stages.
  std::optional<std::string> default_model() const;
  std::shared_ptr<CameraPipeline> get(const std::optional<std::string>& model);

 private:
  PipelineSpec spec_for(const std::string& model) const;

  const Runtime runtime_;
  Repository& repository_;
  const Events& events_;
  Previews& previews_;
  const CamerasOptions& options_;
  std::map<std::optional<std::string>, std::weak_ptr<CameraPipeline>> running_;
};

}  // namespace framewell::server
