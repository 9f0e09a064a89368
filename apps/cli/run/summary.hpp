#pragma once

#include <string>
#include <vector>

#include <framewell/runtime.hpp>

#include "cli/io/text.hpp"
#include "cli/run/tally.hpp"
#include "text/json.hpp"

namespace framewell::cli {

struct ModelSummary {
  std::string name;
  EngineStats engine;
  Traffic traffic;
  int allowed_batch = 1;
};

struct Summary {
  Tally tally;
  double seconds = 0;  ///< Since the models were loaded.
  double load_seconds = 0;
  bool interrupted = false;
  std::vector<ModelSummary> models;   ///< The first stage's comes first.
  std::vector<CameraHealth> cameras;  ///< In the order of the tally's sources.
  MemoryReport memory;

  double frames_per_second() const {
    return seconds > 0 ? static_cast<double>(tally.frames) / seconds : 0;
  }
  std::int64_t reconnections() const;
  std::array<std::pair<MemoryKind, MemoryUse>, 3> memory_by_kind() const;
};

inline constexpr std::array<std::pair<std::string_view, double>, 4> percentiles{
    {{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"max", 1}}};

std::string summary_text(const Summary& summary);
Json summary_json(const Summary& summary);

std::string progress_text(const Tally& tally, double seconds);

}  // namespace framewell::cli
