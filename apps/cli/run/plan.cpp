#include "cli/run/plan.hpp"

#include <strings.h>

#include <algorithm>
#include <set>

#include <framewell/limits.hpp>

#include "cli/io/text.hpp"
#include "cli/run/classes.hpp"
#include "cli/run/run_flags.hpp"
#include "cli/shared_flags.hpp"
#include "cli/warp/lens_flags.hpp"

namespace framewell::cli {
namespace {

constexpr std::string_view no_model =
    "give a pipeline file that ends in .toml first, or --model FILE; see --help";

bool has_extension(const std::filesystem::path& path, const char* extension) {
  return strcasecmp(path.extension().c_str(), extension) == 0;
}

void lay_over(const FlagGroup& group, const RunOptions& options) {
  for (const auto& [name, value] : options.given) {
    for (const Flag& flag : group.flags) {
      if (flag.name == name) flag.set(value);
    }
  }
}

void refuse_given(const FlagGroup& group, const RunOptions& options, std::string_view table) {
  for (const auto& [name, value] : options.given) {
    for (const Flag& flag : group.flags) {
      if (flag.name != name) continue;
      std::string key = name.substr(name.starts_with("--clip-") ? 7 : 2);
      std::replace(key.begin(), key.end(), '-', '_');
      refuse("{} cannot go with a pipeline file; write {} = ... under [{}.NAME] there", name, key,
             table);
    }
  }
}

bool is_given(const FlagGroup& group, const RunOptions& options) {
  return std::any_of(options.given.begin(), options.given.end(), [&](const auto& given) {
    return std::any_of(group.flags.begin(), group.flags.end(),
                       [&](const Flag& flag) { return flag.name == given.first; });
  });
}

PipelineFile from_file(const std::string& path, const RunOptions& options, Console& console) {
  RunOptions unused;
  refuse_given(stage_flags(unused.stage, unused.classes), options, "stages");
  refuse_given(rule_flags(unused.rule, unused.clip_classes), options, "clips");
  refuse_given(vision_flags(unused.model), options, "models");
  refuse_given(correction_flags(unused.source.correction), options, "sources");
  if (!options.save_input.empty()) {
    refuse("--save-input cannot go with a pipeline file; run the one model with --model");
  }
  PipelineFile file = read_pipeline(path);
  PipelineSpec& pipeline = file.pipeline;
  std::erase_if(pipeline.models, [&](const auto& model) {
    const auto uses_it = [&](const StageSpec& stage) { return stage.model == model.first; };
    if (std::any_of(pipeline.stages.begin(), pipeline.stages.end(), uses_it)) return false;
    console.log(LogLevel::warning,
                fmt::format("{}: no stage uses the model '{}', so it is not loaded",
                            model.second.origin, model.first));
    return true;
  });
  const auto takes_any = [](const StageSpec& stage) {
    return stage.from.empty() && stage.sources.empty();
  };
  if (options.sources.size() > 1 &&
      std::none_of(pipeline.stages.begin(), pipeline.stages.end(), takes_any)) {
    refuse("no stage of {} would take {}, as each lists its sources", path,
           redacted(options.sources[1]));
  }
  lay_over(runtime_flags(file.runtime), options);
  lay_over(source_flags(file.source_defaults), options);
  lay_over(replay_flags(file.source_defaults), options);
  for (ClipRule& rule : pipeline.clips) lay_over(clip_flags(rule), options);
  for (auto& [name, model] : pipeline.models) lay_over(backend_flags(model.options), options);
  for (SourceSpec& source : pipeline.sources) {
    if (source.location.empty())
      refuse("{}: only a program can feed a source; give it a location", source.origin);
    lay_over(source_flags(source), options);
    lay_over(replay_flags(source), options);
  }
  return file;
}

/// It brings a replay buffer with it, if no flag has.
void add_rule(const RunOptions& options, PipelineFile& file) {
  ClipRule& rule = file.pipeline.clips.emplace_back(options.rule);
  rule.stage = file.pipeline.stages.at(0).model;
  if (!options.clip_classes.empty()) {
    const ModelInfo model = inspect(options.model_path, options.model);
    StageSpec chosen;
    choose_classes("--clip-classes", options.clip_classes, model, chosen);
    rule.classes = chosen.classes;
    for (const int id : chosen.request.classes) rule.classes.push_back(model.labels.at(id));
    if (rule.classes.size() == 1) rule.clip.name = rule.classes[0];
  }
  if (std::optional<ReplayOptions>& replay = file.source_defaults.replay; !replay) {
    replay.emplace();
    replay->length = std::max(replay->length, rule.clip.before.value_or(replay->length));
  }
}

PipelineFile from_flags(const RunOptions& options) {
  for (const std::string& source : options.sources) {
    if (has_extension(source, ".toml"))
      refuse("--model cannot go with the pipeline file {}, which names its own", source);
  }
  check_lens_flags(options.source.correction);
  RunOptions unused;
  const bool has_rule = is_given(rule_flags(unused.rule, unused.clip_classes), options);
  if (options.model_path.empty()) {
    if (has_rule || !options.classes.empty())
      refuse("--classes, --clip-classes and --clip-conf need --model");
    return {options.runtime, {}, options.source};
  }
  StageSpec stage = options.stage;
  stage.model = options.model_path.stem();
  if (stage.model.empty()) refuse("--model {} is not a file", options.model_path.string());
  if (!options.classes.empty())
    choose_classes("--classes", options.classes, inspect(options.model_path, options.model), stage);
  PipelineFile file{
      options.runtime,
      {.models = {{stage.model, {options.model_path, options.model}}}, .stages = {stage}},
      options.source};
  if (has_rule) add_rule(options, file);
  return file;
}

}  // namespace

void refuse_idle_flags(const Plan& plan, const RunOptions& options, std::vector<SourceSpec> more) {
  for (const PlannedSource& source : plan.sources) more.push_back(source.spec);
  bool files = false;
  bool urls = false;
  std::optional<std::chrono::milliseconds> kept;
  for (const SourceSpec& source : more) {
    const std::string& location = source.location;
    const bool url = location.find("://") != std::string::npos;
    urls = urls || url;
    if (source.replay) kept = std::max(kept, std::optional(source.replay->length));
    files = files || !url || strncasecmp(location.c_str(), "rtsp", 4) != 0;
  }
  for (const auto& [name, value] : options.given) {
    if (!files && (name == "--loop" || name == "--realtime"))
      refuse("{} is for files, and every source is a camera", name);
    if (!urls && name == "--no-reconnect")
      refuse("{} is for cameras, and no source is a URL", name);
    if (plan.runtime.devices == "cpu" && name == "--memory-budget")
      refuse("{} is for a GPU, and the device is cpu", name);
    if (!kept && name.starts_with("--clip"))
      refuse("{} needs a replay buffer; add --replay SECONDS", name);
  }
  if (plan.signalled.before > kept)
    refuse("--clip-before is longer than the replay buffer; raise --replay");
  if (!kept && !plan.pipeline.clips.empty()) {
    refuse("{}: no source has a replay buffer to save clips from; add --replay SECONDS",
           plan.pipeline.clips[0].origin);
  }
}

Plan plan_work(const RunOptions& options, Console& console) {
  const bool has_file = options.model_path.empty() && !options.sources.empty();
  if (has_file && !has_extension(options.sources[0], ".toml")) refuse("{}", no_model);
  PipelineFile file =
      has_file ? from_file(options.sources[0], options, console) : from_flags(options);
  Plan plan{.file = has_file ? options.sources[0] : "",
            .runtime = file.runtime,
            .source_defaults = file.source_defaults};
  lay_over(backend_flags(plan.other_models), options);
  plan.runtime.log_level = options.log_level;
  plan.signalled = options.rule.clip;
  plan.signalled.name = "signal";

  const std::size_t count =
      file.pipeline.sources.size() + options.sources.size() - (has_file ? 1 : 0);
  if (count > limits::sources) {
    fail(ErrorCode::limit_exceeded,
         "there are {} sources, and the limit is {}; a folder of images counts as one", count,
         limits::sources);
  }
  std::set<std::string> names;
  const auto add = [&](SourceSpec spec, const std::string& label) {
    spec.name = label;
    for (int number = 2; !names.insert(spec.name).second; ++number)
      spec.name = fmt::format("{} ({})", label, number);
    plan.sources.push_back({std::move(spec), label});
  };
  for (const SourceSpec& source : std::exchange(file.pipeline.sources, {}))
    add(source, source.name);
  for (std::size_t index = has_file ? 1 : 0; index < options.sources.size(); ++index) {
    SourceSpec source = file.source_defaults;
    source.location = options.sources[index];
    if (source.location.empty()) refuse("a source's name is empty");
    if (has_extension(source.location, ".toml"))
      refuse("a run takes one pipeline file, and {} is a second", source.location);
    add(source, redacted(source.location));
  }
  plan.pipeline = std::move(file.pipeline);
  return plan;
}

Plan plan_run(const RunOptions& options, Console& console) {
  if (options.model_path.empty() && options.sources.empty()) refuse("{}", no_model);
  Plan plan = plan_work(options, console);
  if (plan.sources.empty())
    refuse("there is no source; add a SOURCE to the command: a video, an image, a folder or a URL");
  refuse_idle_flags(plan, options);
  return plan;
}

}  // namespace framewell::cli
