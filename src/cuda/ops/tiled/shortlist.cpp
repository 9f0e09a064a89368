#include "cuda/ops/tiled/shortlist.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/shape.hpp"

namespace framewell::cuda::tiled {
namespace {

/// The one that wastes the fewest pixels on edges and margins.
int best_width(const Layer& layer, Tiling tiling, const Hardware& hardware) {
  constexpr int images = 1024;
  double least = std::numeric_limits<double>::infinity();
  int best = 1;
  for (tiling.width = 1; tiling.width <= std::min(layer.x.output, tiling.pixels());
       ++tiling.width) {
    const Footprint footprint(layer, tiling, hardware);
    // Eight pixels in one row share no bank, and longer rows are stored in longer runs.
    const double awkwardness =
        (tiling.width % 8 == 0 ? 0 : 0.5 / tiling.width) + 16.0 / (tiling.width * layer.outputs);
    const double loads = static_cast<double>(footprint.patch_height * footprint.patch_width) /
                         (layer.y.stride * layer.x.stride);
    const double cost = static_cast<double>(count_tiles(layer, tiling, images)) *
                        (tiling.pixels() * (1 + awkwardness) + 0.4 * loads);
    if (cost >= least) continue;
    least = cost;
    best = tiling.width;
  }
  return best;
}

std::set<int> output_counts(const Layer& layer) {
  const int outputs = layer.outputs / layer.groups;
  std::set<int> counts;
  for (const int most : {16, 32, 64, 96, 128, 192, 256}) {
    const std::int64_t even = divide_up(outputs, divide_up(outputs, most));
    auto count = static_cast<int>(std::min<std::int64_t>(outputs, round_up(even, 16)));
    while (layer.groups > 1 && outputs % count != 0) count -= unit_channels;  // Within one group.
    counts.insert(count);
  }
  return counts;
}

std::set<int> unit_counts(const Layer& layer) {
  const int units = layer.units();
  std::set<int> counts;
  for (const int most : {2, 4, 8, 12, 16}) {
    const std::int64_t even = divide_up(units, divide_up(units, most));
    const auto count = static_cast<int>(std::min<std::int64_t>(units, round_up(even, 2)));
    // Longer stages only take longer to compile.
    if (count * layer.taps() <= 108) counts.insert(count);
  }
  return counts;
}

void add_pipelines(const Layer& layer, Tiling tiling, const Hardware& hardware,
                   std::vector<Tiling>& tilings) {
  for (const int units : unit_counts(layer)) {
    tiling.units = units;
    for (const int stages : {2, 3, 4, 6}) {
      tiling.stages = stages;
      // Teams share a filter, so one that is streamed has a single team.
      for (const auto& [resident, teams] :
           {std::pair{false, 1}, {true, 1}, {true, 2}, {true, 3}, {true, 4}}) {
        tiling.resident = resident;
        tiling.teams = teams;
        const Footprint footprint(layer, tiling, hardware);
        if (footprint.blocks > 0 && tiling.threads() <= 512 &&
            (tiling.resident || footprint.chunks > 1)) {
          tilings.push_back(tiling);
        }
      }
    }
  }
}

}  // namespace

std::vector<Tiling> all_tilings(const Layer& layer, const Hardware& hardware) {
  std::vector<Tiling> tilings;
  for (const int groups : {1, 2}) {
    for (const int strips : {1, 2, 4}) {
      Tiling tiling{.strips = strips, .groups = groups, .hopper = hardware.capability == 90};
      tiling.width = best_width(layer, tiling, hardware);
      for (const int outputs : output_counts(layer)) {
        tiling.outputs = outputs;
        add_pipelines(layer, tiling, hardware, tilings);
      }
    }
  }
  return tilings;
}

/// Counts the clock cycles of one of Hopper's processors.
double estimate_microseconds(const Layer& layer, const Tiling& tiling, int items,
                             const Hardware& hardware) {
  const Footprint footprint(layer, tiling, hardware);
  const auto real = [](std::int64_t value) { return static_cast<double>(value); };
  const std::int64_t tiles = count_tiles(layer, tiling, std::int64_t{items} * layer.images);
  const std::int64_t columns = divide_up(layer.outputs, tiling.outputs);
  const std::int64_t rows =
      std::clamp<std::int64_t>(hardware.processors * footprint.blocks / columns, 1, tiles);
  const double blocks = real(divide_up(rows * columns, hardware.processors));
  const double rounds = real(divide_up(tiles, rows * tiling.teams));
  const double tiles_each =
      std::max(real(divide_up(tiles, rows)), real(tiles) / real(rows) * blocks);

  // What one tile takes, in instructions and bytes.
  const double chunks = footprint.chunks;
  const double outputs = tiling.outputs;
  const double products = chunks * footprint.steps * tiling.strips * tiling.groups;
  const double filter = chunks * footprint.steps * 32 * outputs;
  const double read = chunks * footprint.patch_height * footprint.patch_width * tiling.units * 16;
  const double streamed = tiling.resident ? 0 : filter;
  const double results = tiling.pixels() * outputs;

  // How long it keeps the tensor cores, the path to memory and the schedulers busy.
  const double tensor = products * std::max(outputs / 2, 16 + outputs / 4);
  const double memory = (read + streamed + results * (layer.residual ? 4 : 2)) / 32;
  const double issue = (read + streamed / 3 + results * 8) / 128 + products * 4 + chunks * 20;
  const double busy = std::max({tensor, memory, issue}) + 0.15 * (tensor + memory + issue);

  // With too few teams to overlap them, each tile's latencies show instead.
  const double alone = std::max(tensor + issue * 2.0 / tiling.groups + chunks * 200 + 300,
                                chunks * 1000 / (tiling.stages - 1));
  const double start = 2000 + (tiling.resident ? filter * blocks / 48 : 0);
  constexpr double megahertz = 1750;
  return (start + std::hypot(tiles_each * busy, rounds * alone)) / megahertz;
}

std::vector<Tiling> shortlist(const Layer& layer, const std::vector<Tiling>& tilings, int items,
                              std::size_t count, const Hardware& hardware) {
  std::vector<std::pair<double, const Tiling*>> ranked;
  ranked.reserve(tilings.size());
  for (const Tiling& tiling : tilings) {
    ranked.emplace_back(estimate_microseconds(layer, tiling, items, hardware), &tiling);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<Tiling> chosen;
  for (const auto& entry : ranked) {
    const Tiling& next = *entry.second;
    const auto is_alike = [&](const Tiling& other) {
      return other.outputs == next.outputs && other.strips == next.strips &&
             other.groups == next.groups && other.resident == next.resident;
    };
    if (chosen.size() == count) break;
    if (std::none_of(chosen.begin(), chosen.end(), is_alike)) chosen.push_back(next);
  }
  return chosen;
}

}  // namespace framewell::cuda::tiled
