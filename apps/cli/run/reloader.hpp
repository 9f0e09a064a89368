#pragma once

#include <future>

#include "cli/run/plan.hpp"

namespace framewell::cli {

/// Loads the models' files again when SIGHUP asks, on a thread of its own. It waits for that thread
/// at its end.
class Reloader {
 public:
  Reloader(const Plan& plan, const Pipeline& pipeline, Console& console)
      : plan_(plan), pipeline_(pipeline), console_(console) {}

  /// A request that comes during a reload is served after it, as the files may have changed again.
  void poll();

 private:
  void reload_all() const;

  const Plan& plan_;
  const Pipeline& pipeline_;
  Console& console_;
  std::future<void> running_;
};

}  // namespace framewell::cli
