#include "cli/monitor/history.hpp"

#include <algorithm>
#include <tuple>

namespace framewell::cli {
namespace {

template <typename Value>
void remember(std::vector<Value>& past, const Value& value) {
  if (past.size() == History::samples_kept) past.erase(past.begin());
  past.push_back(value);
}

double growth_after(std::vector<Sample>& past, double seconds, std::optional<std::int64_t> bytes) {
  if (!bytes) return 0;
  remember(past, {seconds, static_cast<double>(*bytes)});
  const Trend trend = trend_of(past);
  return trend.course == Course::growing ? trend.bytes_per_second : 0;
}

std::optional<double> time_to_fill(const GpuMemory& memory, double growth) {
  return memory.free && growth > 0 ? std::optional(*memory.free / growth) : std::nullopt;
}

}  // namespace

void History::add(double seconds, Snapshot snapshot) {
  now_ = std::move(snapshot);
  using Key = std::tuple<int, std::int64_t, std::optional<int>>;
  std::map<Key, std::vector<Sample>> earlier;
  for (Process& process : processes_) {
    earlier[{process.gpu, process.now.id, process.now.mig_instance}] = std::move(process.memory);
  }
  processes_.clear();

  for (const GpuStatus& status : now_.gpus) {
    std::map<std::optional<int>, double> growth;  // By MIG instance.
    for (const GpuProcess& listed : status.processes.value_or(std::vector<GpuProcess>())) {
      Process process{status.index, listed,
                      std::move(earlier[{status.index, listed.id, listed.mig_instance}])};
      process.growth = growth_after(process.memory, seconds, listed.memory);
      growth[listed.mig_instance] += process.growth;
      processes_.push_back(std::move(process));
    }
    Gpu& gpu = gpus_[status.index];
    const GpuMemory& memory = status.memory;
    const bool known = memory.used && memory.free && *memory.used + *memory.free > 0;
    remember(gpu.memory,
             known ? static_cast<double>(*memory.used) / (*memory.used + *memory.free) : -1);
    remember(gpu.cores, status.use.cores.value_or(-1) / 100.0);
    // The whole GPU shows the growth of processes that are out of view.
    const double overall = growth_after(gpu.used, seconds, memory.used);
    gpu.seconds_until_full = time_to_fill(memory, std::max(growth[std::nullopt], overall));
    for (const MigInstance& instance : status.instances) {
      const auto left = time_to_fill(instance.memory, growth[instance.id]);
      if (left) gpu.seconds_until_full = std::min(*left, gpu.seconds_until_full.value_or(*left));
    }
  }
}

}  // namespace framewell::cli
