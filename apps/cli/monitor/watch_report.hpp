#pragma once

#include <string>

#include "cli/io/text.hpp"
#include "cli/monitor/family.hpp"
#include "cli/monitor/trend.hpp"
#include "text/json.hpp"

namespace framewell::cli {

/// What `watch` saw of a command.
struct Watched {
  std::vector<std::string> command;
  Family::Ending ending;
  std::set<std::int64_t> still_running;  ///< Its descendants that outlived it.
  double seconds = 0;
  Series host;
  Series gpu;
  /// The driver gave no figure for the command, so `gpu` is the rise of all GPUs' used memory.
  bool whole_gpus = false;
};

std::string watched_text(const Watched& watched);
Json watched_json(const Watched& watched);
std::string watched_svg(const Watched& watched);

}  // namespace framewell::cli
