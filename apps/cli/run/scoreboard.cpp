#include "cli/run/scoreboard.hpp"

#include <utility>

#include "cli/io/text.hpp"

namespace framewell::cli {

Scoreboard::Scoreboard(const std::vector<std::string>& sources, Console& console)
    : console_(console), running_(static_cast<int>(sources.size())) {
  for (const std::string& source : sources) {
    tally_.sources.push_back({.name = redacted(source)});
  }
}

void Scoreboard::expect_frames(std::size_t source, std::int64_t frames) {
  const std::lock_guard lock(mutex_);
  tally_.sources[source].expected_frames = frames;
}

void Scoreboard::count_frame(std::size_t source, const Timing& timing) {
  const std::lock_guard lock(mutex_);
  tally_.add(source, timing);
}

void Scoreboard::reading_failed(std::size_t source, const Error& error) {
  if (error.code() == ErrorCode::device_lost) return abandon(error);
  report(source, error, false);
}

void Scoreboard::inference_failed(std::size_t source, const Error& error) {
  // A decoded frame is valid, so a refusal is about the options, which all requests share.
  if (error.code() == ErrorCode::device_lost || error.code() == ErrorCode::invalid_argument) {
    return abandon(error);
  }
  report(source, error, true);
}

void Scoreboard::source_ended(std::size_t source) {
  const std::lock_guard lock(mutex_);
  tally_.sources[source].ended = true;
  if (--running_ == 0) ended_.notify_all();
}

void Scoreboard::abandon(const std::optional<Error>& cause) {
  const std::lock_guard lock(mutex_);
  if (!abandoned_.exchange(true)) cause_ = cause;
}

std::optional<Error> Scoreboard::cause() const {
  const std::lock_guard lock(mutex_);
  return cause_;
}

bool Scoreboard::wait_for_end(std::chrono::milliseconds longest) {
  std::unique_lock lock(mutex_);
  return ended_.wait_for(lock, longest, [this] { return running_ == 0; });
}

Tally Scoreboard::tally() const {
  const std::lock_guard lock(mutex_);
  return tally_;
}

void Scoreboard::report(std::size_t source, const Error& error, bool in_inference) {
  if (abandoned_) return;
  std::unique_lock lock(mutex_);
  SourceTally& entry = tally_.sources[source];
  // A source names itself in its errors.
  const std::string message = (in_inference ? entry.name + ": " : "") + error.what();
  tally_.inference_failed = tally_.inference_failed || in_inference;
  ++entry.errors;
  const bool repeated = std::exchange(entry.last_error, message) == message;
  lock.unlock();
  if (!repeated) console_.log(LogLevel::error, message);
}

}  // namespace framewell::cli
