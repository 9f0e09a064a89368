#pragma once

#include <string>

#include <framewell/pipeline.hpp>

#include "core/fail.hpp"

/// These throw for the first mistake. The message begins with its part's origin, if that has one.
namespace framewell::pipeline {

/// All that can be told without reading a model.
void check_spec(const PipelineSpec& spec);
void check_source(const SourceSpec& source);
/// That some stage runs on its whole frames.
void check_taken(const std::vector<StageSpec>& stages, const SourceSpec& source);
/// The rules that cover a source. Throws if its replay buffer cannot serve one of them.
std::vector<ClipRule> rules_for(const std::vector<ClipRule>& rules, const SourceSpec& source);
/// Heads and labels. It passes over the models that `infos` lacks.
void check_stages(const PipelineSpec& spec, const std::map<std::string, ModelInfo>& infos);

std::string name_of(const StageSpec& stage);
std::string name_of(const SourceSpec& source);
std::string name_of(const ClipRule& rule);
bool takes(const StageSpec& stage, const std::string& source);

/// Puts `place` before the message of what `work` throws.
template <typename Work>
auto at_place(const std::string& place, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (place.empty()) throw;
    fail(error.code(), "{}: {}", place, error.what());
  }
}

}  // namespace framewell::pipeline
