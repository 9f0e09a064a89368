#include "server/cameras/trouble_log.hpp"

#include <utility>

#include <fmt/core.h>

namespace framewell::server {

std::optional<std::string> TroubleLog::line_for(const std::string& message, Clock::time_point now) {
  // Each try ends its message with another wait.
  std::string cause = message.substr(0, message.rfind("; trying again"));
  if (cause == cause_) return std::nullopt;
  if (now >= minute_end_) {
    minute_end_ = now + std::chrono::minutes(1);
    lines_ = 0;
  }
  if (lines_ == lines_per_minute) {
    ++left_out_;
    return std::nullopt;
  }
  ++lines_;
  cause_ = std::move(cause);
  if (left_out_ == 0) return message;
  return fmt::format("{} (after {} more that were not logged)", message,
                     std::exchange(left_out_, 0));
}

}  // namespace framewell::server
