#include "cli/run/scoreboard.hpp"

#include <algorithm>
#include <utility>

#include "cli/io/text.hpp"

namespace framewell::cli {

Scoreboard::Scoreboard(const Plan& plan, Console& console)
    : plan_(plan), console_(console), troubles_(plan.sources.size()) {
  for (const PlannedSource& source : plan.sources) tally_.sources.push_back({.name = source.label});
}

void Scoreboard::source_opened(std::size_t source, const SourceInfo& info) {
  const SourceSpec& spec = plan_.sources[source].spec;
  const std::int64_t count = spec.options.loop || spec.max_fps || info.live ? 0 : info.frame_count;
  const std::int64_t wanted = spec.frames.value_or(count);
  const std::lock_guard lock(mutex_);
  tally_.sources[source].expected_frames = count > 0 ? std::min(wanted, count) : wanted;
  troubles_[source].reconnects =
      spec.options.reconnect && spec.location.find("://") != std::string::npos;
  if (info.live) has_cameras_ = true;
}

void Scoreboard::count_frame(std::size_t source, const FrameResult& frame) {
  const std::lock_guard lock(mutex_);
  tally_.add(source, frame);
  if (Trouble& trouble = troubles_[source]; !trouble.lasting) {
    tally_.sources[source].failed = false;
    trouble.said.clear();
  }
}

void Scoreboard::reading_failed(std::size_t source, const Error& error) {
  if (error.code() == ErrorCode::device_lost) return abandon(error);
  report(source, error, false);
}

void Scoreboard::inference_failed(std::size_t source, const Error& error) {
  // These are drops, which the runtime counts.
  if (error.code() == ErrorCode::deadline_exceeded || error.code() == ErrorCode::queue_full) return;
  // A decoded frame is valid, so a refusal is about the flags, which all requests share.
  const bool refused = error.code() == ErrorCode::invalid_argument && plan_.file.empty();
  if (error.code() == ErrorCode::device_lost || refused) return abandon(error);
  report(source, error, true);
}

void Scoreboard::clip_ended(const Clip& clip) {
  // The runtime has logged one that was lost.
  if (!clip.path.empty() && !console_.quiet()) {
    console_.say(fmt::format("saved {}: {} from {:.2f} to {:.2f} s, {}{}", clip.path.string(),
                             counted(clip.frames, "frame"), clip.start, clip.end,
                             bytes_text(clip.bytes),
                             clip.missed > 0 ? fmt::format(", and {} missed", clip.missed) : ""));
  }
  const std::lock_guard lock(mutex_);
  tally_.add(clip);
}

void Scoreboard::source_ended(std::size_t source) {
  const std::lock_guard lock(mutex_);
  tally_.sources[source].ended = true;
}

void Scoreboard::abandon(const std::optional<Error>& cause) {
  const std::lock_guard lock(mutex_);
  if (!abandoned_.exchange(true)) cause_ = cause;
}

std::optional<Error> Scoreboard::cause() const {
  const std::lock_guard lock(mutex_);
  return cause_;
}

Tally Scoreboard::tally() const {
  const std::lock_guard lock(mutex_);
  return tally_;
}

void Scoreboard::report(std::size_t source, const Error& error, bool in_inference) {
  if (abandoned_) return;
  std::unique_lock lock(mutex_);
  SourceTally& entry = tally_.sources[source];
  Trouble& trouble = troubles_[source];
  // A source names itself in its errors.
  const std::string message = (in_inference ? entry.name + ": " : "") + error.what();
  tally_.inference_failed = tally_.inference_failed || in_inference;
  ++entry.errors;
  entry.failed = true;
  entry.last_error = message;
  const bool outage = trouble.reconnects && !in_inference;
  trouble.lasting = trouble.lasting || !outage;
  // Each try ends its message with another wait.
  const std::string cause = outage ? message.substr(0, message.rfind(';')) : message;
  const bool repeated = std::exchange(trouble.said, cause) == cause;
  lock.unlock();
  if (!repeated) console_.log(LogLevel::error, message);
}

}  // namespace framewell::cli
