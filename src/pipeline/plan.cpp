#include "pipeline/plan.hpp"

#include <algorithm>
#include <climits>

#include "core/nearest.hpp"
#include "pipeline/check_spec.hpp"

namespace framewell::pipeline {
namespace {

ModelOptions named_options(const std::string& key, const ModelSpec& model) {
  ModelOptions options = model.options;
  if (options.name.empty()) options.name = key;
  return options;
}

/// Loads are slow, so what reading the files can tell is told first.
void check_before_loading(const PipelineSpec& spec) {
  const bool has_doubts = std::ranges::any_of(
      spec.stages, [](const StageSpec& stage) { return !stage.classes.empty() || stage.track; });
  if (spec.models.size() == 1 && spec.stages.size() == 1 && !has_doubts && spec.clips.empty())
    return;

  std::map<std::string, ModelInfo> infos;
  for (const auto& entry : spec.models) {
    const ModelSpec& model = entry.second;
    if (model.engine) continue;
    std::error_code ignored;
    // A pipe can be read only once.
    if (is_other(model.path, ignored) || is_other(model.options.labels, ignored)) continue;
    ModelInfo info = at_place(
        model.origin, [&] { return inspect(model.path, named_options(entry.first, model)); });
    // A load may yet settle the others, by running them.
    if (info.head && info.input) infos.emplace(entry.first, std::move(info));
  }
  check_stages(spec, infos);
}

}  // namespace

Plan::Plan(const Runtime& runtime, const PipelineSpec& spec)
    : stages(spec.stages), clips(spec.clips) {
  check_spec(spec);
  check_before_loading(spec);
  for (ClipRule& rule : clips) rule.clip.name = name_of(rule);
  std::map<std::string, int> depths;
  for (StageSpec& stage : stages) {
    stage.name = name_of(stage);
    const int depth = depths[stage.name] = stage.from.empty() ? 0 : depths[stage.from] + 1;
    // A frame that is under way goes before a new one.
    stage.request.priority = std::min(stage.request.priority, INT_MAX - depth) + depth;
  }

  std::map<std::string, ModelInfo> infos;
  for (const auto& entry : spec.models) {
    const std::string& key = entry.first;
    const ModelSpec& model = entry.second;
    at_place(model.origin, [&] {
      const Engine engine =
          model.engine ? *model.engine : runtime.load(model.path, named_options(key, model));
      const auto info = std::make_shared<const ModelInfo>(engine.info());
      const EngineStats stats = engine.stats();
      models.push_back(
          {key, engine, info, stats.max_batch, model.options.max_queue, stats.backend == "cuda"});
      if (std::ranges::find(stages, key, &StageSpec::model) == stages.end()) return;
      if (!info->head || !info->input)
        throw Error(ErrorCode::invalid_argument, info->why_no_frames);
      infos.emplace(key, *info);
    });
  }
  check_stages(spec, infos);
}

int Plan::model_index(const std::string& key) const {
  const auto found = std::ranges::find(models, key, &PlannedModel::key);
  if (found != models.end()) return static_cast<int>(found - models.begin());
  std::vector<std::string> keys(models.size());
  std::ranges::transform(models, keys.begin(), &PlannedModel::key);
  fail(ErrorCode::invalid_argument, "there is no model '{}'; {}", key, advice_for(key, keys));
}

}  // namespace framewell::pipeline
