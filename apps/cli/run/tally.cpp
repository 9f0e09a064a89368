#include "cli/run/tally.hpp"

#include <algorithm>

namespace framewell::cli {

void Tally::add(std::size_t source, const Timing& timing) {
  ++frames;
  ++sources[source].frames;
  for (std::size_t i = 0; i < stages.size(); ++i) latency[i].add(timing.*stages[i].ms);
}

std::int64_t Tally::sources_with_errors() const {
  return std::count_if(sources.begin(), sources.end(),
                       [](const SourceTally& source) { return source.errors > 0; });
}

ExitStatus Tally::status() const {
  const std::int64_t failed = sources_with_errors();
  if (failed == 0) return ExitStatus::done;
  const bool none_readable = frames == 0 && failed == std::ssize(sources) && !inference_failed;
  return none_readable ? ExitStatus::bad_input : ExitStatus::failed;
}

}  // namespace framewell::cli
