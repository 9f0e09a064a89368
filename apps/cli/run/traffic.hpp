#pragma once

#include <string>
#include <vector>

#include <framewell/health.hpp>

/// Sums and differences of what the runtime counts.
namespace framewell::cli {

Traffic all_traffic(const std::vector<CameraHealth>& cameras);
/// The counts and latencies that were added since `earlier`.
Traffic traffic_since(Traffic now, const Traffic& earlier);

template <typename Key>
std::int64_t sum_of(const std::map<Key, std::int64_t>& counts) {
  std::int64_t sum = 0;
  for (const auto& [key, count] : counts) sum += count;
  return sum;
}

/// The one of that name, or else one that has counted nothing.
template <typename Record>
Record record_of(const std::vector<Record>& records, const std::string& name) {
  for (const Record& record : records) {
    if (record.name == name) return record;
  }
  return {.name = name};
}

/// As "120 superseded, 3 rate_cap". Empty without any.
std::string drops_text(const Traffic& traffic);

}  // namespace framewell::cli
