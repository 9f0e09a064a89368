#pragma once

#include <vector>

namespace framewell::schedule {

/// The batch sizes that a model is compiled for, rising: the powers of two below `max_batch`, then
/// `max_batch`. Padding a batch to the next one so wastes less than half of a run.
std::vector<int> buckets_up_to(int max_batch);

}  // namespace framewell::schedule
