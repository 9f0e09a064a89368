#include "schedule/closing.hpp"

#include <algorithm>
#include <bit>

namespace framewell::schedule {

Closing close_batch(std::span<const Candidate> candidates, std::int64_t behind,
                    const BatchCosts& costs, Deadline now) {
  const auto pressed = std::ranges::min_element(candidates, {}, &Candidate::deadline);
  std::int64_t all = 0;
  std::int64_t through_pressed = 0;
  for (const Candidate& candidate : candidates) {
    all += candidate.jobs;
    if (&candidate == &*pressed) through_pressed = all;
  }
  if (now + costs.of(all) <= pressed->deadline) return {all};

  const Closing shed{.shed = pressed - candidates.begin()};
  auto size = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(all - 1)));
  while (size >= through_pressed && now + costs.of(size) > pressed->deadline) size /= 2;
  if (size < through_pressed) return shed;

  // Those left behind stand for all that wait, and must be able to outlast the queue.
  const Deadline rest_done =
      now + costs.of(size) + costs.of(all - size) + costs.of(all) * behind / all;
  std::int64_t through = 0;
  for (const Candidate& candidate : candidates) {
    through += candidate.jobs;
    const bool left_behind = through > size && candidate.priority == pressed->priority;
    if (left_behind && candidate.deadline < rest_done) return shed;
  }
  return {size};
}

}  // namespace framewell::schedule
