#include "core/log.hpp"

#include <mutex>

namespace framewell {

struct Log::State {
  LogSink sink;
  LogLevel level = LogLevel::warning;
  std::mutex mutex;
};

Log::Log(LogSink sink, LogLevel level) {
  if (!sink) return;
  state_ = std::make_shared<State>();
  state_->sink = std::move(sink);
  state_->level = level;
}

void Log::write(LogLevel level, fmt::string_view text, fmt::format_args args) const noexcept {
  if (!state_ || level < state_->level) return;
  try {
    const std::string line = fmt::vformat(text, args);
    const std::lock_guard lock(state_->mutex);
    state_->sink(level, line);
  } catch (...) {
    // A failing sink must not fail the work that it reports on, and there is nowhere else to tell.
  }
}

}  // namespace framewell
