#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <framewell/pipeline.hpp>

#include "pipeline/file/entry.hpp"

namespace framewell::typed {

/// The members of a table such as [models], once their names are checked.
const std::vector<Entry>& members_of(const Entry& section);

SourceSpec read_source_defaults(const Entry& section);
std::vector<SourceSpec> read_sources(const Entry& section, const SourceSpec& defaults);
/// Into a pipeline that has its models and sources.
void read_stages(const Entry& section, PipelineSpec& pipeline);
/// Into one that has its stages too.
void read_clips(const Entry& section, PipelineSpec& pipeline);

/// Gives `name` back, if it is among the names.
const std::string& known(const std::string& name, const std::vector<std::string>& names,
                         std::string_view kind, const Entry& where);

}  // namespace framewell::typed
