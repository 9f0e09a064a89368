#include <algorithm>

#include "core/fail.hpp"
#include "pipeline/file/sections.hpp"
#include "pipeline/file/table.hpp"

namespace framewell::typed {
namespace {

constexpr std::size_t most_rules = 256;

ClipRule read_rule(const Entry& entry, const std::vector<std::string>& stages,
                   const std::vector<std::string>& sources) {
  ClipRule rule{
      .clip = {.name = entry.key, .folder = entry.file->parent_path() / ClipOptions().folder},
      .origin = entry.place()};
  Table(fmt::format("[clips.{}]", entry.key))
      .entry("stage",
             [&](const Entry& stage) { rule.stage = known(stage.text(), stages, "stage", stage); })
      .entry("classes",
             [&](const Entry& list) {
               for (const Entry* item : list.each()) rule.classes.push_back(item->text());
             })
      .entry(
          "sources",
          [&](const Entry& list) {
            for (const Entry* item : list.each()) {
              rule.sources.push_back(known(shown(item->secret_text()), sources, "source", *item));
            }
          })
      .entry("folder", [&](const Entry& folder) { rule.clip.folder = folder.path(); })
      .values(clip_keys(), rule)
      .read(entry);
  if (!rule.stage.empty()) return rule;
  if (stages.size() > 1 && std::find(stages.begin(), stages.end(), entry.key) == stages.end()) {
    entry.refuse(
        fmt::format("the clip '{}' needs a stage = \"NAME\", as there are several", entry.key));
  }
  rule.stage = stages.size() == 1 ? stages[0] : entry.key;
  return rule;
}

}  // namespace

void read_clips(const Entry& section, PipelineSpec& pipeline) {
  if (members_of(section).size() > most_rules) {
    section.refuse(fmt::format("there are {} rules for clips, and the limit is {}",
                               section.items.size(), most_rules),
                   ErrorCode::limit_exceeded);
  }
  std::vector<std::string> stages;
  std::vector<std::string> sources;
  stages.reserve(pipeline.stages.size());
  sources.reserve(pipeline.sources.size());
  for (const StageSpec& stage : pipeline.stages) stages.push_back(stage.name);
  for (const SourceSpec& source : pipeline.sources) sources.push_back(source.name);
  for (const Entry& entry : section.items)
    pipeline.clips.push_back(read_rule(entry, stages, sources));
}

}  // namespace framewell::typed
