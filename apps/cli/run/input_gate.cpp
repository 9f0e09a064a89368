#include "cli/run/input_gate.hpp"

namespace framewell::cli {
namespace {

/// A run that is abandoned may never start the source that is waited for.
constexpr std::chrono::milliseconds abandonment_interval{100};

/// Cameras and pipes are not, and may take any time to open.
bool is_changed_by_new_files(const std::string& location) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(location, ignored);
  return is_directory(status) || (!exists(status) && location.find("://") == std::string::npos);
}

}  // namespace

InputGate::InputGate(const Plan& plan, const Scoreboard& board) : board_(board) {
  for (std::size_t source = 0; source < plan.sources.size(); ++source) {
    if (is_changed_by_new_files(plan.sources[source].spec.location)) unsettled_.insert(source);
  }
}

void InputGate::settle(std::size_t source) {
  const std::lock_guard lock(mutex_);
  if (unsettled_.erase(source) > 0 && unsettled_.empty()) opened_.notify_all();
}

bool InputGate::wait() {
  std::unique_lock lock(mutex_);
  while (!unsettled_.empty() && !board_.abandoned()) opened_.wait_for(lock, abandonment_interval);
  return unsettled_.empty();
}

}  // namespace framewell::cli
