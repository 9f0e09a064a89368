#pragma once

#include <deque>

#include "pipeline/plan.hpp"
#include "pipeline/step.hpp"

namespace framewell::pipeline {

/// Takes one source's frames through its stages. Models answer in any order, but frames pass each
/// stage in their own, as tracking needs. It has no lock, and calls no engine.
class Cascade {
 public:
  /// A room that each frame needs a place in.
  struct Need {
    int model = 0;
    bool regions = false;

    bool operator==(const Need&) const = default;
  };

  Cascade(const Plan& plan, const SourceSpec& source);

  /// It never changes, and so may be read from any thread.
  const std::vector<Need>& needs() const { return needs_; }

  void start(JobPtr job, Progress& progress);
  void take(Answer answer, Progress& progress);

 private:
  void begin(Job& job, int step, Progress& progress);
  void settle(Job& job, int step, Progress& progress);

  // One of each for each step, but the needs.
  std::vector<Step> steps_;
  std::vector<std::optional<int>> parents_;
  std::vector<int> need_of_;
  std::vector<std::size_t> settled_;  ///< How many of `jobs_` have passed it.
  std::vector<Need> needs_;
  std::deque<JobPtr> jobs_;
};

}  // namespace framewell::pipeline
