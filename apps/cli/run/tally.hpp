#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <framewell/pipeline.hpp>

#include "cli/status.hpp"

namespace framewell::cli {

struct Phase {
  std::string_view name;
  double Timing::*ms;
};

inline constexpr std::array<Phase, 5> phases{{{"queue", &Timing::queue_ms},
                                              {"prepare", &Timing::prepare_ms},
                                              {"network", &Timing::network_ms},
                                              {"head", &Timing::head_ms},
                                              {"total", &Timing::total_ms}}};

struct SourceTally {
  std::string name;
  std::int64_t expected_frames = 0;  ///< 0 where unknown.
  std::int64_t frames = 0;
  std::int64_t errors = 0;
  std::string last_error;
  bool failed = false;  ///< It had errors, other than an outage that it came back from.
  bool ended = false;
};

/// What a run has done so far.
struct Tally {
  std::vector<SourceTally> sources;
  std::int64_t frames = 0;
  /// Of the stages that run on whole frames. The total is the frame's.
  std::array<Histogram, phases.size()> latency;
  /// Whether something failed that was not the opening or reading of a source.
  bool inference_failed = false;
  std::deque<Clip> clips;  ///< The latest.
  bool clip_failed = false;

  void add(std::size_t source, const FrameResult& frame);
  void add(const Clip& clip);
  std::int64_t failed_sources() const;
  ExitStatus status() const;
};

}  // namespace framewell::cli
