#pragma once

#include <vector>

#include "cuda/ops/tiled/tiling.hpp"

namespace framewell::cuda::tiled {

/// Every tiling worth a thought that fits the hardware. None for a window that is too large.
std::vector<Tiling> all_tilings(const Layer& layer, const Hardware& hardware);

/// A guess, good enough to choose which few tilings to compile and time.
double estimate_microseconds(const Layer& layer, const Tiling& tiling, int items,
                             const Hardware& hardware);

/// The most promising for this many items, the best first, and no two of them alike.
std::vector<Tiling> shortlist(const Layer& layer, const std::vector<Tiling>& tilings, int items,
                              std::size_t count, const Hardware& hardware);

}  // namespace framewell::cuda::tiled
