#pragma once

#include <cstdint>

#include "server/cameras/cameras.hpp"
#include "server/http/listener.hpp"
#include "server/models/repository.hpp"

namespace framewell::server {

struct ServerOptions {
  RepositoryOptions models;
  CamerasOptions cameras;
  RequestOptions request;  ///< What a client's request starts from.
  std::int64_t max_pixels = 50'000'000;
};

/// Puts all routes on a listener. The listener and the events must outlive it.
class Server {
 public:
  /// It answers from here on, but is not ready.
  Server(const Runtime& runtime, Listener& listener, Events& events, const ServerOptions& options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  /// Stops.
  ~Server();

  /// Loads the models, starts the cameras, and is then ready. Throws an Error.
  void start();
  /// Returns once all frames and requests in flight are answered. start() may be under way.
  void stop();

  Repository& models() { return models_; }
  Cameras& cameras() { return cameras_; }

 private:
  Listener& listener_;
  std::vector<std::string> first_models_;
  Repository models_;
  Cameras cameras_;
};

}  // namespace framewell::server
