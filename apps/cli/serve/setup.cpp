#include "cli/serve/setup.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "cli/run/run_flags.hpp"
#include "cli/shared_flags.hpp"

namespace framewell::cli {
namespace {

constexpr std::size_t longest_token = 4096;

/// Editors add a byte order mark and a line end.
std::string checked_token(std::string_view text, const std::string& origin) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  constexpr std::string_view blanks = " \t\r\n";
  if (text.size() > longest_token) refuse("{} is over {} bytes long", origin, longest_token);
  if (text.starts_with(mark)) text.remove_prefix(mark.size());
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  if (text.empty()) refuse("{} is empty; `openssl rand -hex 32` makes a token", origin);
  text.remove_prefix(text.find_first_not_of(blanks));
  if (!std::ranges::all_of(text, [](char letter) { return letter > ' ' && letter <= '~'; }))
    refuse("{} must be one word of ASCII, and not in UTF-16", origin);
  return std::string(text);
}

bool has_flag(const FlagGroup& group, const std::string& name) {
  return std::ranges::find(group.flags, name, &Flag::name) != group.flags.end();
}

std::string token_of(const ServeOptions& options) {
  if (options.token_file.empty()) {
    const char* token = std::getenv("FRAMEWELL_TOKEN");
    return token == nullptr ? "" : checked_token(token, "FRAMEWELL_TOKEN");
  }
  const std::string origin = "--token-file " + options.token_file.string();
  std::ifstream file(options.token_file, std::ios::binary);
  std::string text(longest_token + 1, '\0');
  if (!file.read(text.data(), std::ssize(text)) && !file.eof())
    refuse("{} cannot be read: {}", origin, std::strerror(errno));
  text.resize(file.gcount());
  return checked_token(text, origin);
}

void refuse_flags_for_models(const ServeOptions& options) {
  RunOptions unused;
  const std::vector<FlagGroup> groups = with_work_flags({}, unused);
  for (const auto& [name, value] : options.given) {
    if (name == "--device" && (value == "cpu" || value == "auto")) continue;
    for (const FlagGroup& group : groups) {
      if (has_flag(group, name) && !has_flag(message_flags(unused), name))
        refuse("{} needs --model or --model-dir; without them, every GPU is only watched", name);
    }
  }
}

}  // namespace

server::ListenerOptions listener_options(const ServeOptions& options) {
  server::ListenerOptions http = options.http;
  // A compressed body is held beside what it becomes, and that beside its last buffer.
  if (http.body_memory < 4 * http.max_body_bytes)
    refuse("--body-memory must be at least four times --max-body; raise it");
  http.token = token_of(options);
  return http;
}

Plan plan_serving(const ServeOptions& options, Console& console) {
  std::error_code ignored;
  if (!options.model_folder.empty() && !is_directory(options.model_folder, ignored))
    refuse("--model-dir {} is not a folder", options.model_folder.string());
  Plan plan = plan_work(options, console);
  auto& models = plan.pipeline.models;
  if (models.empty()) plan.other_models = options.model;
  for (const std::filesystem::path& path : options.more_models) {
    if (!models.try_emplace(path.stem(), path, options.model).second)
      refuse("two models would be named '{}'; rename one's file", path.stem().string());
  }
  if (options.max_queue) {
    plan.other_models.max_queue = *options.max_queue;
    for (auto& [name, model] : models) model.options.max_queue = *options.max_queue;
  }
  if (models.empty() && options.model_folder.empty()) {
    refuse_flags_for_models(options);
    // A monitor should not itself take GPU memory.
    plan.runtime.devices = "cpu";
  }
  std::vector<SourceSpec> later;
  for (const std::string& scheme : options.schemes)
    later.emplace_back(plan.source_defaults).location = scheme + "://";
  refuse_idle_flags(plan, options, std::move(later));
  return plan;
}

server::ServerOptions server_options(const Plan& plan, const ServeOptions& options,
                                     Console& console) {
  // News, such as a saved clip, is shown unless the user asks for quiet.
  const auto log = [&console](LogLevel level, std::string_view text) {
    if (level == LogLevel::info && !console.quiet()) return console.say(text);
    console.log(level, text);
  };
  server::CamerasOptions cameras{.stage = options.stage,
                                 .source_defaults = plan.source_defaults,
                                 .schemes = options.schemes,
                                 .log = log};
  for (const PlannedSource& source : plan.sources) cameras.sources.push_back(source.spec);
  if (!plan.file.empty()) {
    cameras.pipeline = plan.pipeline;
  } else if (!plan.pipeline.stages.empty()) {
    cameras.stage = plan.pipeline.stages[0];
    cameras.model = cameras.stage.model;
    cameras.clips = plan.pipeline.clips;
  }
  return {.models = {plan.pipeline.models, options.model_folder, plan.other_models},
          .cameras = std::move(cameras),
          .request = options.stage.request,
          .max_pixels = options.max_pixels};
}

}  // namespace framewell::cli
