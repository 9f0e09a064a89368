#include <algorithm>

#include "core/fail.hpp"
#include "core/nearest.hpp"
#include "pipeline/file/sections.hpp"
#include "pipeline/file/table.hpp"
#include "pipeline/file/values.hpp"

namespace framewell::typed {
namespace {

constexpr std::size_t most_stages = 256;

struct KnownNames {
  std::vector<std::string> models;
  std::vector<std::string> sources;
  std::vector<std::string> stages;
};

void read_classes(const Entry& list, StageSpec& stage) {
  for (const Entry* item : list.each()) {
    if (item->kind != Entry::Kind::number) {
      stage.classes.push_back(item->text());
    } else if (item->value.size() < 10 &&
               item->value.find_first_not_of("0123456789") == std::string::npos) {
      stage.request.classes.push_back(std::stoi(item->value));
    } else {
      item->refuse_value("expected a class's name in quotes, or its number from 0");
    }
  }
}

void read_track(const Entry& entry, StageSpec& stage) {
  if (entry.kind == Entry::Kind::table) {
    stage.track = TrackOptions{};
    Table(fmt::format("[stages.{}.track]", stage.name))
        .values(track_keys(), *stage.track)
        .read(entry);
  } else if (entry.value == "true") {
    stage.track = TrackOptions{};
  } else if (entry.value != "false") {
    entry.refuse_value("expected true, false, or a table such as { memory = 2 }");
  }
}

StageSpec read_stage(const Entry& entry, const KnownNames& names) {
  StageSpec stage{.name = entry.key, .origin = entry.place()};
  Table(fmt::format("[stages.{}]", entry.key))
      .entry("model",
             [&](const Entry& model) {
               stage.model = known(model.text(), names.models, "model", model);
             })
      .entry(
          "from",
          [&](const Entry& from) { stage.from = known(from.text(), names.stages, "stage", from); })
      .entry("from_classes",
             [&](const Entry& list) {
               for (const Entry* item : list.each()) stage.from_classes.push_back(item->text());
             })
      .entry("sources",
             [&](const Entry& list) {
               for (const Entry* item : list.each()) {
                 stage.sources.push_back(
                     known(shown(item->secret_text()), names.sources, "source", *item));
               }
             })
      .entry("classes", [&](const Entry& list) { read_classes(list, stage); })
      .entry("track", [&](const Entry& track) { read_track(track, stage); })
      .value("once_per_track", [&](std::string_view text) { stage.once_per_track = truth(text); })
      .values(request_keys(), stage.request)
      .read(entry);
  if (stage.model.empty()) {
    if (std::find(names.models.begin(), names.models.end(), stage.name) == names.models.end()) {
      entry.refuse(
          fmt::format("the stage '{}' needs a model = \"NAME\", as no model has its own name; {}",
                      stage.name, advice_for(stage.name, names.models)));
    }
    stage.model = stage.name;
  }
  return stage;
}

}  // namespace

const std::string& known(const std::string& name, const std::vector<std::string>& names,
                         std::string_view kind, const Entry& where) {
  if (std::find(names.begin(), names.end(), name) == names.end()) {
    where.refuse(fmt::format("there is no {} '{:.200}'; {}", kind, name, advice_for(name, names)));
  }
  return name;
}

void read_stages(const Entry& section, PipelineSpec& pipeline) {
  KnownNames names;
  for (const auto& [name, model] : pipeline.models) names.models.push_back(name);
  for (const SourceSpec& source : pipeline.sources) names.sources.push_back(source.name);
  for (const Entry& entry : members_of(section)) names.stages.push_back(entry.key);
  if (names.stages.size() > most_stages) {
    section.refuse(
        fmt::format("there are {} stages, and the limit is {}", names.stages.size(), most_stages),
        ErrorCode::limit_exceeded);
  }
  for (const Entry& entry : section.items) {
    const StageSpec& stage = pipeline.stages.emplace_back(read_stage(entry, names));
    const auto own = std::find(names.stages.begin(), names.stages.end(), stage.name);
    if (std::find(own, names.stages.end(), stage.from) != names.stages.end()) {
      entry.find("from")->refuse_value("a stage can read only one that stands above it");
    }
  }
}

}  // namespace framewell::typed
