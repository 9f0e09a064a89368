#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "server/cameras/previews.hpp"
#include "server/models/repository.hpp"

namespace framewell::server {

/// The pipeline that the cameras of one model, or of the pipeline file, share. It pins its models,
/// and takes its results to the listeners. Safe from any thread.
class CameraPipeline {
 public:
  /// The spec has no sources, and its models are the repository's of those names.
  CameraPipeline(const Runtime& runtime, Repository& repository, PipelineSpec spec,
                 const Events& events, Previews& previews, LogSink log);

  void add(const std::shared_ptr<Camera>& camera, const SourceSpec& source);
  /// Returns after its last event.
  void remove(const Camera& camera);
  bool save_clip(const Camera& camera, const ClipOptions& options);
  void stop() { pipeline_.stop(); }

  /// What has ended all its cameras, as a lost GPU does. Empty while it runs.
  std::string failure();

 private:
  PipelineSpec pin_models(Repository& repository, PipelineSpec spec);
  PipelineCallbacks callbacks();
  std::shared_ptr<Camera> find(const std::string& name) const;
  void forget(const std::string& name);
  void deliver(const std::shared_ptr<Camera>& camera, const FrameResult& frame);
  void log_clip(const Clip& clip) const;

  const Events& events_;
  Previews& previews_;
  const LogSink log_;
  std::vector<std::shared_ptr<const ServedModel>> pins_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Camera>> cameras_;
  Pipeline pipeline_;  ///< Last, as its callbacks use the rest.
};

}  // namespace framewell::server
