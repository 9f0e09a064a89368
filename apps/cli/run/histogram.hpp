#pragma once

#include <cstdint>
#include <map>

namespace framewell::cli {

/// Percentiles of durations to within 1%, in memory that stays bounded however many are added.
class Histogram {
 public:
  void add(double ms);

  /// What `fraction` of the durations did not exceed. 1 gives the exact maximum.
  double percentile(double fraction) const;
  std::size_t bins() const noexcept { return counts_.size(); }

 private:
  std::map<int, std::int64_t> counts_;
  std::int64_t total_ = 0;
  double most_ = 0;
};

}  // namespace framewell::cli
