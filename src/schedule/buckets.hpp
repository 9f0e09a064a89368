#pragma once

#include <cstdint>
#include <vector>

namespace framewell::schedule {

/// The batch sizes that a model is compiled for, rising: the powers of two below `max_batch`, then
/// `max_batch`. Padding a batch to the next one so wastes less than half of a run.
std::vector<int> buckets_up_to(int max_batch);

/// The sides that a range is compiled for, rising, with both its ends. Two or so lie in each
/// doubling; with `few`, one lies half way. All are multiples of what divides both ends, up to 32
/// times an odd number, since a network that takes the ends is then likely to take them.
std::vector<std::int64_t> sides_between(std::int64_t least, std::int64_t most, bool few);

}  // namespace framewell::schedule
