#pragma once

#include <functional>
#include <string_view>

namespace framewell {

enum class LogLevel { debug, info, warning, error };

/// Called from any thread, one call at a time.
using LogSink = std::function<void(LogLevel, std::string_view)>;

}  // namespace framewell
