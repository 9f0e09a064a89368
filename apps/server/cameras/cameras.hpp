#pragma once

#include <functional>
#include <memory>

#include "server/cameras/events.hpp"
#include "server/cameras/options.hpp"
#include "server/models/repository.hpp"
#include "text/json.hpp"

namespace framewell::server {

/// The server's cameras, and the pipelines that they run in. Safe from any thread.
class Cameras {
 public:
  /// Adds members to a camera's object.
  using Extend = std::function<void(const CameraHealth&, Json&)>;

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
  Json list(const Health& health, const Extend& extend = {}) const;
  /// Each counts once, however many see it.
  std::int64_t previews_made() const;

  /// /api/cameras and /api/events.
  void add_routes(Router& router);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace framewell::server
