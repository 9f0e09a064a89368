#include "cli/run/traffic.hpp"

#include <fmt/core.h>

namespace framewell::cli {
namespace {

void add_counts(Traffic& sum, const Traffic& part, int sign) {
  sum.answered += sign * part.answered;
  for (const auto& [reason, count] : part.drops) sum.drops[reason] += sign * count;
  for (const auto& [code, count] : part.errors) sum.errors[code] += sign * count;
  for (const auto& [size, count] : part.batches) sum.batches[size] += sign * count;
}

}  // namespace

Traffic all_traffic(const std::vector<CameraHealth>& cameras) {
  Traffic sum;
  for (const CameraHealth& camera : cameras) {
    add_counts(sum, camera.traffic, 1);
    sum.latency.queue += camera.traffic.latency.queue;
    sum.latency.gpu += camera.traffic.latency.gpu;
    sum.latency.total += camera.traffic.latency.total;
  }
  return sum;
}

Traffic traffic_since(Traffic now, const Traffic& earlier) {
  add_counts(now, earlier, -1);
  now.latency = {now.latency.queue.since(earlier.latency.queue),
                 now.latency.gpu.since(earlier.latency.gpu),
                 now.latency.total.since(earlier.latency.total)};
  return now;
}

std::string drops_text(const Traffic& traffic) {
  std::string text;
  for (const auto& [reason, count] : traffic.drops) {
    if (count > 0)
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, to_string(reason));
  }
  return text;
}

}  // namespace framewell::cli
