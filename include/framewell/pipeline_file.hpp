#pragma once

#include <filesystem>
#include <string_view>

#include <framewell/export.hpp>
#include <framewell/pipeline.hpp>

/// Pipelines and options as people type them. docs/pipeline-files.md lists the keys.
namespace framewell {

struct PipelineFile {
  RuntimeOptions runtime;
  PipelineSpec pipeline;
  SourceSpec source_defaults;  ///< What its sources start from, for those that you add.
};

/// Reads TOML, and opens none of the files that it names. An Error gives the line of the mistake.
FRAMEWELL_API PipelineFile read_pipeline(const std::filesystem::path& path);

/// Sets one of a pipeline file's keys from text, as in ("size", "640x480") or ("mean", "0,0,1").
/// Throws an Error that says what it expects, and leaves naming the key and value to the caller.
FRAMEWELL_API void set_option(RuntimeOptions& runtime, std::string_view key,
                              std::string_view value);
FRAMEWELL_API void set_option(HealthOptions& health, std::string_view key, std::string_view value);
FRAMEWELL_API void set_option(ModelOptions& model, std::string_view key, std::string_view value);
FRAMEWELL_API void set_option(SourceSpec& source, std::string_view key, std::string_view value);
FRAMEWELL_API void set_option(Correction& correction, std::string_view key, std::string_view value);
FRAMEWELL_API void set_option(RequestOptions& request, std::string_view key,
                              std::string_view value);
FRAMEWELL_API void set_option(ClipRule& rule, std::string_view key, std::string_view value);

}  // namespace framewell
