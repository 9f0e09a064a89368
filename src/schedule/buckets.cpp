#include "schedule/buckets.hpp"

#include <numeric>
#include <set>

#include "core/shape.hpp"

namespace framewell::schedule {

std::vector<int> buckets_up_to(int max_batch) {
  std::vector<int> buckets;
  for (int size = 1; size < max_batch; size *= 2) buckets.push_back(size);
  buckets.push_back(max_batch);
  return buckets;
}

std::vector<std::int64_t> sides_between(std::int64_t least, std::int64_t most, bool few) {
  std::int64_t unit = std::gcd(least, most);
  while (unit % 64 == 0) unit /= 2;
  std::set<std::int64_t> sides{least, most};
  if (few) sides.insert(round_up((least + most) / 2, unit));
  for (std::int64_t side = most; !few && side > least; side /= 2) {
    sides.insert(round_up(side, unit));
    if (side * 3 / 4 > least) sides.insert(round_up(side * 3 / 4, unit));
  }
  return {sides.begin(), sides.end()};
}

}  // namespace framewell::schedule
