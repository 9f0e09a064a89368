#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace framewell::server {

/// Which of one camera's failures are worth a line. It is plain policy, and is given the time.
class TroubleLog {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr int lines_per_minute = 5;

  /// Nothing for the same cause as last time, or where there have been too many.
  std::optional<std::string> line_for(const std::string& message, Clock::time_point now);
  /// The last cause is news again.
  void recover() { cause_.clear(); }

 private:
  std::string cause_;
  Clock::time_point minute_end_;
  int lines_ = 0;
  long left_out_ = 0;
};

}  // namespace framewell::server
