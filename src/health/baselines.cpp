#include "health/baselines.hpp"

#include <algorithm>
#include <cmath>

namespace framewell::health {
namespace {

/// For each batch of a crowd. A pair's time can double as its neighbour changes, so with the
/// default ratio it must rise 2.5 times.
constexpr double neighbour_allowance = 0.625;

auto key_of(const ModelRecord::Batch& batch) {
  return std::tie(batch.generation, batch.gpu, batch.padded_size, batch.shape);
}

std::size_t level_of(double crowd, std::size_t levels) {
  return std::clamp<std::size_t>(std::lround(crowd), 1, levels) - 1;
}

}  // namespace

std::optional<double> Baselines::usual_ms(const ModelRecord::Batch& batch, double crowd) const {
  std::optional<double> usual;
  const auto bound = [&](double ms) { usual = std::min(usual.value_or(ms), ms); };
  // A slowdown makes batches grow, to sizes that only warm-up has seen. On the host, warm-up is no
  // measure, as decoders take the same cores later.
  if (batch.gpu != Location::host && batch.warm_up_ms > 0) bound(crowd * batch.warm_up_ms);

  const auto kind = kinds_.find(key_of(batch));
  if (kind == kinds_.end()) return usual;
  const auto& levels = kind->second.levels;
  for (const Level& level : levels) {
    if (level.ms) bound(crowd * *level.ms);
  }
  const std::size_t own = level_of(crowd, levels.size());
  if (own > 0 && levels[own].ms) bound(crowd * neighbour_allowance * *levels[own].ms);
  return usual;
}

void Baselines::learn(const ModelRecord::Batch& batch, double crowd, double ms) {
  auto kind = kinds_.find(key_of(batch));
  if (kind == kinds_.end()) {
    if (kinds_.size() == most_kinds) {
      kinds_.erase(std::ranges::min_element(
          kinds_, {}, [](const auto& entry) { return entry.second.last_use; }));
    }
    kind = kinds_.emplace(key_of(batch), Kind()).first;
  }
  kind->second.last_use = ++uses_;

  Level& level = kind->second.levels[level_of(crowd, kind->second.levels.size())];
  level.run[level.filled++] = static_cast<float>(ms);
  if (level.filled < level.run.size()) return;
  level.filled = 0;
  float* const median = &level.run[level.run.size() / 2];
  std::ranges::nth_element(level.run, median);
  level.ms = std::min<double>(level.ms.value_or(*median), *median);
}

}  // namespace framewell::health
