#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

#include "cli/run/plan.hpp"
#include "cli/run/scoreboard.hpp"

namespace framewell::cli {

/// Holds a run's files back until none can be taken for an input. Each source opens on a thread of
/// its own, and only then is a folder listed, or a path found to be missing. Safe from any thread.
class InputGate {
 public:
  InputGate(const Plan& plan, const Scoreboard& board);

  /// The source has opened, or never will.
  void settle(std::size_t source);
  /// Returns false if the run was abandoned first.
  bool wait();

 private:
  const Scoreboard& board_;
  std::mutex mutex_;
  std::condition_variable opened_;
  std::set<std::size_t> unsettled_;
};

}  // namespace framewell::cli
