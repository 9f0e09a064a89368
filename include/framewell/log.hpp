#pragma once

#include <functional>
#include <string_view>

#include <framewell/export.hpp>

namespace framewell {

enum class LogLevel { debug, info, warning, error };

FRAMEWELL_API std::string_view to_string(LogLevel level) noexcept;

/// Called from any thread, one call at a time.
using LogSink = std::function<void(LogLevel, std::string_view)>;

}  // namespace framewell
