#pragma once

#include <functional>

#include "core/clock.hpp"

namespace framewell::video {

/// Sleeps, and returns false if `cancelled`, which may be empty, ended the wait.
[[nodiscard]] bool wait_until(Deadline end, const std::function<bool()>& cancelled);

}  // namespace framewell::video
