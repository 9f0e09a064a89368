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

}  // namespace framewell::typed
