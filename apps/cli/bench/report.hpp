#pragma once

#include <optional>
#include <string>
#include <vector>

#include <framewell/engine.hpp>

#include "cli/io/text.hpp"
#include "cli/options.hpp"
#include "text/json.hpp"

namespace framewell::cli {

struct BenchReport {
  std::string model;
  int batch = 0;
  std::optional<Size> frames;
  EngineStats engine;
  double load_seconds = 0;
  std::vector<Timing> batches;  ///< The full ones, of which there is at least one.
  int discarded = 0;            ///< Requests that the engine did not run as one full batch.
  std::vector<LayerTime> layers;
};

std::string report_text(const BenchReport& report);
Json report_json(const BenchReport& report);

}  // namespace framewell::cli
