#pragma once

#include <functional>
#include <vector>

#include <framewell/health.hpp>

#include "core/clock.hpp"

namespace framewell::health {

/// What is wrong at the moment. A detector adds its finding at every look for as long as it holds,
/// and Alarms turns the changes into events.
using Findings = std::vector<HealthEvent>;

using Now = std::function<Clock::time_point()>;

/// Options are compared as these, since the longest would overflow the clock's own type.
inline double in_ms(std::chrono::milliseconds time) { return static_cast<double>(time.count()); }

inline double seconds(Clock::duration time) { return std::chrono::duration<double>(time).count(); }

}  // namespace framewell::health
