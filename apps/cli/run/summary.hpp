#pragma once

#include <string>

#include <framewell/engine.hpp>
#include <framewell/memory.hpp>

#include "cli/io/json.hpp"
#include "cli/run/tally.hpp"

namespace framewell::cli {

struct Summary {
  Tally tally;
  double seconds = 0;  ///< Since the model was loaded.
  double load_seconds = 0;
  bool interrupted = false;
  EngineStats engine;
  MemoryReport memory;
  int allowed_batch = 1;
};

std::string summary_text(const Summary& summary);
Json summary_json(const Summary& summary);

std::string progress_text(const Tally& tally, double seconds);

}  // namespace framewell::cli
