#include "pipeline/check_spec.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

#include <framewell/limits.hpp>

#include "core/nearest.hpp"
#include "heads/head.hpp"
#include "pipeline/replay/ring.hpp"
#include "pipeline/replay/rules.hpp"

namespace framewell::pipeline {
namespace {

using Names = std::vector<std::string>;
constexpr ErrorCode mistake = ErrorCode::invalid_argument;

template <typename Spec>
std::string place_of(std::string_view kind, const Spec& spec) {
  return fmt::format("{}{}{} '{}'", spec.origin, spec.origin.empty() ? "" : ": ", kind,
                     name_of(spec));
}

bool has(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

void check_known(std::string_view kind, const std::string& name, const Names& known) {
  if (has(known, name)) return;
  fail(mistake, "there is no {} '{}'{}", kind, name,
       known.empty() ? "" : "; " + advice_for(name, known));
}

bool has_source(const Names& sources, const std::string& name) {
  return std::ranges::any_of(sources, [&](const std::string& each) {
    return each == name || without_passwords(each) == name;
  });
}

const StageSpec& stage_named(const PipelineSpec& spec, const std::string& name) {
  return *std::ranges::find_if(spec.stages,
                               [&](const StageSpec& stage) { return name_of(stage) == name; });
}

const StageSpec* parent_of(const PipelineSpec& spec, const StageSpec& stage) {
  return stage.from.empty() ? nullptr : &stage_named(spec, stage.from);
}

void check_tracking(const PipelineSpec& spec, const StageSpec& stage) {
  const StageSpec* parent = parent_of(spec, stage);
  if (stage.once_per_track && (parent == nullptr || !parent->track)) {
    fail(mistake, "once_per_track needs `from` to name a stage that tracks");
  }
  if (!stage.track) return;
  for (const StageSpec* each = &stage; each != nullptr; each = parent_of(spec, *each)) {
    if (!each->once_per_track) continue;
    fail(mistake, "it cannot track, since '{}' runs only once for each track", name_of(*each));
  }
  const auto& [low_score, min_iou, memory] = *stage.track;
  if (!(low_score >= 0 && low_score <= 1)) {
    fail(mistake, "low_score is {}; use a value from 0 to 1", low_score);
  }
  if (!(min_iou >= 0 && min_iou < 1)) {
    fail(mistake, "min_iou is {}; use a value from 0 to below 1", min_iou);
  }
  if (memory.count() <= 0) fail(mistake, "a track's memory must be above zero");
}

void check_labels(const Names& wanted, const ModelInfo& model) {
  if (!wanted.empty() && model.labels.empty()) {
    fail(mistake, "the results of {} have no classes", model.name);
  }
  for (const std::string& label : wanted) check_known("class", label, model.labels);
}

/// Or the stage would wait in silence for boxes that never come.
void check_reported(std::string_view key, const Names& wanted, const StageSpec& parent,
                    const Names& labels) {
  Names reported = parent.classes;
  for (const int id : parent.request.classes) reported.push_back(labels.at(id));
  for (const std::string& label : wanted) {
    if (reported.empty() || has(reported, label)) continue;
    fail(mistake, "{} has '{}', which '{}' does not report; add it to that stage's classes", key,
         label, name_of(parent));
  }
}

void check_rule(const PipelineSpec& spec, const ClipRule& rule, const Names& stages,
                const Names& sources) {
  check_known("stage", rule.stage, stages);
  if (!(rule.min_score >= 0 && rule.min_score < 1)) {
    fail(mistake, "the score to pass is {}; use a value from 0 to below 1", rule.min_score);
  }
  replay::check_options(rule.clip);
  if (sources.empty()) return;
  for (const std::string& given : rule.sources) {
    const std::string source = without_passwords(given);
    check_known("source", source, sources);
    for (const StageSpec* stage = &stage_named(spec, rule.stage); stage != nullptr;
         stage = parent_of(spec, *stage)) {
      if (!takes(*stage, source)) fail(mistake, "'{}' does not run on '{}'", rule.stage, source);
    }
  }
  if (std::ranges::none_of(spec.sources,
                           [](const auto& each) { return each.replay.has_value(); })) {
    fail(mistake, "no source has a replay buffer to save it from; give one `replay`");
  }
}

void check_rule_classes(const ClipRule& rule, const StageSpec& stage, const ModelInfo& model) {
  const Head head = model.head.value();
  if (head == Head::raw || head == Head::embedding) {
    fail(mistake, "the results of '{}' have no scores, since its head is {}", rule.stage,
         to_string(head));
  }
  check_labels(rule.classes, model);
  if (!rule.classes.empty()) check_reported("classes", rule.classes, stage, model.labels);
}

}  // namespace

std::string name_of(const ClipRule& rule) {
  return rule.clip.name.empty() ? rule.stage : rule.clip.name;
}

std::string name_of(const StageSpec& stage) {
  return stage.name.empty() ? stage.model : stage.name;
}

std::string name_of(const SourceSpec& source) {
  return source.name.empty() ? without_passwords(source.location) : source.name;
}

void check_source(const SourceSpec& source) {
  at_place(place_of("source", source), [&] {
    if (name_of(source).empty()) fail(mistake, "it needs a name or a location");
    if (!(source.weight >= 0.01 && source.weight <= 1000)) {
      fail(mistake, "the weight is {}; use a value from 0.01 to 1000", source.weight);
    }
    if (source.max_fps && !(*source.max_fps > 0 && std::isnormal(*source.max_fps))) {
      fail(mistake, "max_fps is {}; use a finite rate above 0", *source.max_fps);
    }
    if (source.frames.value_or(1) < 1) {
      fail(mistake, "frames is {}; ask for at least 1", *source.frames);
    }
    if (source.replay) replay::check_options(*source.replay);
  });
}

void check_spec(const PipelineSpec& spec) {
  if (spec.stages.empty()) fail(mistake, "a pipeline needs at least one stage");
  if (std::ssize(spec.sources) > limits::sources) {
    fail(ErrorCode::limit_exceeded, "there are {} sources, and the limit is {}",
         spec.sources.size(), limits::sources);
  }
  Names models;
  Names sources;
  Names stages;
  for (const auto& [name, model] : spec.models) models.push_back(name);
  for (const SourceSpec& source : spec.sources) {
    check_source(source);
    if (has(sources, name_of(source))) {
      fail(mistake, "{}: an earlier source has this name too", place_of("source", source));
    }
    sources.push_back(name_of(source));
  }
  for (const StageSpec& stage : spec.stages) {
    at_place(place_of("stage", stage), [&] {
      check_known("model", stage.model, models);
      if (has(stages, name_of(stage))) fail(mistake, "an earlier stage has this name too");
      if (!stage.from.empty()) check_known("earlier stage", stage.from, stages);
      if (stage.from.empty() && !stage.from_classes.empty()) {
        fail(mistake, "from_classes needs `from`; `classes` picks what this stage reports");
      }
      for (const std::string& source : stage.sources) {
        if (!sources.empty()) check_known("source", without_passwords(source), sources);
      }
      check_request({.classes = INT_MAX}, stage.request);
      check_tracking(spec, stage);
    });
    stages.push_back(name_of(stage));
  }
  for (const ClipRule& rule : spec.clips) {
    at_place(place_of("clip", rule), [&] { check_rule(spec, rule, stages, sources); });
  }
  for (const SourceSpec& source : spec.sources) {
    check_taken(spec.stages, source);
    rules_for(spec.clips, source);
  }
}

std::vector<ClipRule> rules_for(const std::vector<ClipRule>& rules, const SourceSpec& source) {
  const std::string name = name_of(source);
  std::vector<ClipRule> own;
  for (const ClipRule& rule : rules) {
    if (rule.sources.empty() ? !source.replay : !has_source(rule.sources, name)) continue;
    if (!source.replay) {
      fail(mistake, "{}: '{}' has no replay buffer to save it from; give it `replay`",
           place_of("clip", rule), name);
    }
    if (rule.clip.before > source.replay->length) {
      fail(mistake, "{}: `before` is {} s, but '{}' keeps {} s; give it a longer `replay`",
           place_of("clip", rule), replay::in_seconds(*rule.clip.before), name,
           replay::in_seconds(source.replay->length));
    }
    own.push_back(rule);
  }
  return own;
}

bool takes(const StageSpec& stage, const std::string& source) {
  return stage.sources.empty() || has_source(stage.sources, source);
}

void check_taken(const std::vector<StageSpec>& stages, const SourceSpec& source) {
  const std::string name = name_of(source);
  Names taken;
  for (const StageSpec& stage : stages) {
    if (!stage.from.empty()) continue;
    if (takes(stage, name)) return;
    for (const std::string& other : stage.sources) taken.push_back(without_passwords(other));
  }
  fail(mistake, "{}: no stage has it among its sources; {}", place_of("source", source),
       advice_for(name, taken));
}

void check_stages(const PipelineSpec& spec, const std::map<std::string, ModelInfo>& infos) {
  for (const StageSpec& stage : spec.stages) {
    at_place(place_of("stage", stage), [&] {
      if (const auto own = infos.find(stage.model); own != infos.end()) {
        const ModelInfo& model = own->second;
        const Head head = model.head.value();
        check_labels(stage.classes, model);
        check_request({head, static_cast<int>(model.labels.size())}, stage.request);
        if (stage.track && !is_detector(head)) {
          fail(mistake, "only boxes can be tracked, and the {} head finds none", to_string(head));
        }
      }
      const StageSpec* parent = parent_of(spec, stage);
      if (parent == nullptr || !infos.contains(parent->model)) return;
      const ModelInfo& finder = infos.at(parent->model);
      if (!is_detector(finder.head.value()) && finder.head != Head::db) {
        fail(mistake, "'{}' finds no boxes or lines to run on, since its head is {}", stage.from,
             to_string(*finder.head));
      }
      if (stage.from_classes.empty()) return;
      check_labels(stage.from_classes, finder);
      check_reported("from_classes", stage.from_classes, *parent, finder.labels);
    });
  }
  for (const ClipRule& rule : spec.clips) {
    const StageSpec& stage = stage_named(spec, rule.stage);
    if (!infos.contains(stage.model)) continue;
    at_place(place_of("clip", rule),
             [&] { check_rule_classes(rule, stage, infos.at(stage.model)); });
  }
}

}  // namespace framewell::pipeline
