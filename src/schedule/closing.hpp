#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "schedule/batch_costs.hpp"

namespace framewell::schedule {

/// A request that has a place in the next batch.
struct Candidate {
  std::int64_t jobs = 1;
  Deadline deadline = Deadline::max();
  int priority = 0;
};

/// Either the jobs to run, counted from the first candidate, or the candidate to give up.
struct Closing {
  std::int64_t jobs = 0;
  std::optional<std::size_t> shed;
};

/// Closes a batch early where that saves its most pressed request and costs no other its deadline.
/// Otherwise that request is shed: under overload all are pressed, and small batches would only
/// lengthen the queue.
/// `behind` is how many more wait after the candidates.
Closing close_batch(std::span<const Candidate> candidates, std::int64_t behind,
                    const BatchCosts& costs, Deadline now);

}  // namespace framewell::schedule
