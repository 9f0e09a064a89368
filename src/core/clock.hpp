#pragma once

#include <chrono>

namespace framewell {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

/// GPU work that takes longer than this is taken to hang.
inline constexpr std::chrono::seconds gpu_patience{60};

inline Deadline gpu_deadline() { return Clock::now() + gpu_patience; }

inline double milliseconds(Clock::duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

}  // namespace framewell
