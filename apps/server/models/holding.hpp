#pragma once

#include <future>
#include <memory>

#include "server/models/repository.hpp"

namespace framewell::server {

/// Keeps an engine for as long as any ServedModel of it lives. Its end waits for its requests and
/// threads, so that falls to whoever unloads it, and never to the thread that used it last.
class Holding {
 public:
  explicit Holding(Engine engine);

  const Engine& engine() const noexcept { return engine_; }
  /// The engine as it now is, on a runtime of so many devices.
  std::shared_ptr<const ServedModel> serve(ModelSpec spec, std::int64_t devices) const;
  /// Returns once all that serve() gave is gone.
  void recall();

 private:
  Engine engine_;
  std::shared_ptr<void> loan_;
  std::future<void> returned_;
};

}  // namespace framewell::server
