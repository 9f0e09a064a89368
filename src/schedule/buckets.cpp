#include "schedule/buckets.hpp"

namespace framewell::schedule {

std::vector<int> buckets_up_to(int max_batch) {
  std::vector<int> buckets;
  for (int size = 1; size < max_batch; size *= 2) buckets.push_back(size);
  buckets.push_back(max_batch);
  return buckets;
}

}  // namespace framewell::schedule
