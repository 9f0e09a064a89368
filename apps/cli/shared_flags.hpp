#pragma once

#include <algorithm>

#include <framewell/pipeline_file.hpp>

#include "cli/flags.hpp"
#include "cli/status.hpp"
#include "cli/values.hpp"

namespace framewell::cli {

/// A flag whose value is one of a few names.
template <typename Target, typename Value>
Flag choice(std::string name, std::string help, Target& target,
            std::vector<std::pair<std::string_view, Value>> choices) {
  std::string names;
  for (const auto& entry : choices) {
    names += fmt::format("{}{}", names.empty() ? "" : ", ", entry.first);
  }
  return {std::move(name), "NAME", fmt::format("{}: {}", std::move(help), names),
          [&target, names, choices = std::move(choices)](const std::string& text) {
            for (const auto& entry : choices) {
              if (entry.first != text) continue;
              target = entry.second;
              return;
            }
            refuse("expected one of {}", names);
          }};
}

/// A flag whose value is a whole number from 1 to `most`.
template <typename Target>
Flag count(std::string name, std::string help, Target& target, std::int64_t most) {
  return {std::move(name), "N", std::move(help),
          [&target, most](const std::string& text) { target = parse_integer(text, 1, most); }};
}

/// A flag that the library reads as the pipeline file's key of the same name: --max-fps is
/// max_fps, and the switch --no-cache is cache = false.
template <typename Target>
Flag option(std::string name, std::string value, std::string help, Target& target) {
  const bool negated = name.starts_with("--no-");
  std::string key = name.substr(negated ? 5 : 2);
  std::replace(key.begin(), key.end(), '-', '_');
  const std::string fixed = !value.empty() ? "" : negated ? "false" : "true";
  return {std::move(name), std::move(value), std::move(help),
          [&target, key, fixed](const std::string& text) {
            set_option(target, key, fixed.empty() ? text : fixed);
          }};
}

Flag path(std::string name, std::string value, std::string help, std::filesystem::path& target);
Flag list(std::string name, std::string value, std::string help, std::vector<std::string>& target);
Flag required(Flag flag);
Flag json_flag(std::string help, CommonOptions& options);
/// Its flags also add themselves to `options.given`.
FlagGroup remembered(FlagGroup group, CommonOptions& options);

FlagGroup threshold_flags(RequestOptions& request);
FlagGroup vision_flags(ModelOptions& model);
FlagGroup engine_flags(ModelOptions& model);
/// The engine's flags, and the choice of a device.
FlagGroup device_flags(CommonOptions& options);
FlagGroup message_flags(CommonOptions& options);

}  // namespace framewell::cli
