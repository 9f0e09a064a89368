#pragma once

#include <memory>

#include <framewell/pipeline.hpp>

#include "server/http/router.hpp"

namespace framewell::server {

/// Hands results, previews and health events to those who listen. Safe from any thread, and no
/// call waits for a listener. It is made before the runtime, whose health events it takes.
class Events {
 public:
  Events();
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events();

  void publish(const HealthEvent& event);

  class Impl;

 private:
  std::unique_ptr<Impl> impl_;
};

}  // namespace framewell::server
