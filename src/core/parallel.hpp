#pragma once

#include <cstddef>
#include <functional>

namespace framewell {

/// Runs `work(0)` to `work(count - 1)` on all cores, and rethrows the first failure once they have
/// stopped. It starts threads, so it is for loading and not for each frame.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace framewell
