#pragma once

#include <functional>

#include "core/clock.hpp"

namespace framewell::video {

/// Asks SourceOptions::cancelled. A throw counts as a yes, since none may pass through FFmpeg.
bool is_cancelled(const std::function<bool()>& cancelled) noexcept;

/// Sleeps, and returns false if `cancelled` ended the wait.
[[nodiscard]] bool wait_until(Deadline end, const std::function<bool()>& cancelled);

}  // namespace framewell::video
