#pragma once

#include <chrono>
#include <optional>

#include "cli/flags.hpp"
#include "cli/run/plan.hpp"
#include "cli/status.hpp"
#include "server/server.hpp"

namespace framewell::cli {

struct ServeOptions : RunOptions {
  std::vector<std::filesystem::path> more_models;  ///< After the first --model.
  std::filesystem::path model_folder;
  std::optional<int> max_queue;
  server::ListenerOptions http;
  std::filesystem::path token_file;
  std::set<std::string> schemes = server::CamerasOptions().schemes;
  std::int64_t max_pixels = server::ServerOptions().max_pixels;
  /// How long it stays after a GPU is lost, so that probes, scrapes and the page can tell why.
  std::chrono::milliseconds after_loss = std::chrono::seconds(30);
};

Usage usage_of(ServeOptions& options);
ExitStatus serve_command(const ServeOptions& options, Console& console);

/// All of `serve` that follows the start of its runtime.
ExitStatus serve_plan(const Plan& plan, const ServeOptions& options, const Runtime& runtime,
                      server::Listener& listener, server::Events& events, Console& console);

}  // namespace framewell::cli
