#include "cli/run/tally.hpp"

#include <algorithm>

namespace framewell::cli {

void Tally::add(std::size_t source, const FrameResult& frame) {
  ++frames;
  ++sources[source].frames;
  for (const StageResult& stage : frame.stages) {
    if (stage.result.error) continue;
    Timing timing = stage.result.timing;
    timing.total_ms = frame.total_ms;
    for (std::size_t i = 0; i < phases.size(); ++i) latency[i].add(timing.*phases[i].ms);
  }
}

void Tally::add(const Clip& clip) {
  constexpr std::size_t most_listed = 1000;
  if (clips.size() == most_listed) clips.pop_front();
  clips.push_back(clip);
  clip_failed = clip_failed || clip.error;
}

std::int64_t Tally::failed_sources() const {
  return std::count_if(sources.begin(), sources.end(),
                       [](const SourceTally& source) { return source.failed; });
}

ExitStatus Tally::status() const {
  const std::int64_t failed = failed_sources();
  if (failed == 0) return clip_failed ? ExitStatus::failed : ExitStatus::done;
  const bool none_readable = frames == 0 && failed == std::ssize(sources) && !inference_failed;
  return none_readable ? ExitStatus::bad_input : ExitStatus::failed;
}

}  // namespace framewell::cli
