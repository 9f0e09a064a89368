#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <framewell/pipeline.hpp>

#include "server/cameras/events.hpp"
#include "server/models/repository.hpp"
#include "text/json.hpp"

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

/// The server's cameras, and the pipelines that they run in. Safe from any thread.
class Cameras {
 public:
  Cameras(Runtime runtime, Repository& repository, Events& events, CamerasOptions options);
  Cameras(const Cameras&) = delete;
  Cameras& operator=(const Cameras&) = delete;
  /// Stops.
  ~Cameras();

  /// Starts the operator's sources, once the models are loaded. Throws an Error.
  void start();
  /// Ends every camera, once its frames are answered and its clips written.
  void stop();
  /// Of each camera that has a replay buffer. Returns whether any has.
  bool save_clips(const ClipOptions& options);

  /// The array that GET /api/cameras gives.
  Json list(const Health& health) const;

  /// /api/cameras and /api/events.
  void add_routes(Router& router);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace framewell::server
