#pragma once

#include <string>
#include <string_view>

#include <framewell/export.hpp>
#include <framewell/own_memory.hpp>
#include <framewell/pipeline.hpp>

/// Results and reports as JSON, in the forms that the commands print. Each is one object on one
/// line, with no line end: valid UTF-8, with null for NaN and for what is not available. Later
/// versions may add members.
namespace framewell {

struct FrameJsonOptions {
  /// Without it, the first stage's findings stand beside the frame's size, as with `run --model`.
  bool name_stages = true;
  std::string_view source;  ///< What to call the source. Empty means its name.
};

/// A line of `framewell run`.
FRAMEWELL_API std::string to_json(const FrameResult& frame, const FrameJsonOptions& options = {});
/// What one stage has in that line.
FRAMEWELL_API std::string to_json(const Result& result);
/// As `framewell inspect --json`.
FRAMEWELL_API std::string to_json(const ModelInfo& model);
/// As `framewell gpus --json`.
FRAMEWELL_API std::string to_json(const Snapshot& snapshot);
/// As "memory" in the summary of `framewell run`.
FRAMEWELL_API std::string to_json(const MemoryReport& memory);

/// Its "p50", "p90", "p99" and "max", as there. They are null if it is empty.
FRAMEWELL_API std::string to_json(const Histogram& durations);

/// These name their members as C++ does, with a unit where that has none. The host's "gpu" is null.
FRAMEWELL_API std::string to_json(const OwnMemory& memory);
FRAMEWELL_API std::string to_json(const Health& health);
FRAMEWELL_API std::string to_json(const DeviceHealth& device);
FRAMEWELL_API std::string to_json(const ModelHealth& model);
FRAMEWELL_API std::string to_json(const CameraHealth& camera);
FRAMEWELL_API std::string to_json(const HealthEvent& event);
FRAMEWELL_API std::string to_json(const EngineStats& stats);
FRAMEWELL_API std::string to_json(const SourceInfo& source);
FRAMEWELL_API std::string to_json(const ReplayHealth& replay);
/// Its "error" is a code's name, and "message" is that error's.
FRAMEWELL_API std::string to_json(const Clip& clip);

}  // namespace framewell
