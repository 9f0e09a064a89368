#include <framewell/pipeline_file.hpp>

#include "core/fail.hpp"
#include "pipeline/check_spec.hpp"
#include "pipeline/file/sections.hpp"
#include "pipeline/file/table.hpp"
#include "pipeline/file/values.hpp"

namespace framewell {
namespace typed {
namespace {

/// A file without a version is of the first, for good.
constexpr int newest_version = 1;

void check_version(std::string_view text) {
  if (whole_number(text, 1, INT64_MAX) > newest_version) {
    fail(ErrorCode::unsupported,
         "this Framewell reads pipeline files up to version {}; install a newer one",
         newest_version);
  }
}

ModelSpec read_model(const Entry& entry) {
  ModelSpec model{.options = {.name = entry.key}, .origin = entry.place()};
  if (entry.kind != Entry::Kind::table) {
    model.path = entry.path();
    return model;
  }
  Table(fmt::format("[models.{}]", entry.key))
      .entry("path", [&](const Entry& path) { model.path = path.path(); })
      .entry("labels", [&](const Entry& path) { model.options.labels = path.path(); })
      .values(model_keys(), model.options)
      .read(entry);
  if (model.path.empty())
    entry.refuse(fmt::format("the model '{}' needs a path = \"FILE.onnx\"", entry.key));
  return model;
}

PipelineFile read_sections(const Entry& root) {
  // First, as a newer file's other keys would only mislead.
  if (const Entry* version = root.find("version")) version->give_to(check_version);
  PipelineFile file;
  PipelineSpec& pipeline = file.pipeline;
  Table("the top of the file")
      .entry("version", [](const Entry&) {})
      .entry("runtime",
             [&](const Entry& section) {
               Table("[runtime]").values(runtime_keys(), file.runtime).read(section);
             })
      .entry("health",
             [&](const Entry& section) {
               Table("[health]").values(health_keys(), file.runtime.health).read(section);
             })
      .entry("models",
             [&](const Entry& section) {
               for (const Entry& model : members_of(section))
                 pipeline.models[model.key] = read_model(model);
             })
      .entry("source_defaults",
             [&](const Entry& section) { file.source_defaults = read_source_defaults(section); })
      .entry("sources",
             [&](const Entry& section) {
               pipeline.sources = read_sources(section, file.source_defaults);
             })
      .entry("stages", [&](const Entry& section) { read_stages(section, pipeline); })
      .entry("clips", [&](const Entry& section) { read_clips(section, pipeline); })
      .read(root);
  if (pipeline.stages.empty()) {
    fail(ErrorCode::invalid_argument,
         "{} has no stages; add [stages.NAME] for a model under [models]", root.file->string());
  }
  framewell::pipeline::check_spec(pipeline);
  return file;
}

}  // namespace

const std::vector<Entry>& members_of(const Entry& section) {
  if (section.kind != Entry::Kind::table) {
    section.refuse(fmt::format("write each of the {0} under a heading of its own, as in [{0}.NAME]",
                               section.key));
  }
  for (const Entry& member : section.items) {
    if (member.key.empty() || shown(member.key) != member.key) {
      member.refuse("a name is shown in results, so it can neither be empty nor hold a password");
    }
  }
  return section.items;
}

}  // namespace typed

PipelineFile read_pipeline(const std::filesystem::path& path) {
  return typed::read_sections(typed::read_toml(path));
}

}  // namespace framewell
