#pragma once

#include "cli/flags.hpp"

/// The flags of `run`, by what they apply to.
namespace framewell::cli {

/// These are laid over a pipeline file's runtime, each of its models, and each of its sources.
FlagGroup runtime_flags(RuntimeOptions& runtime);
FlagGroup backend_flags(ModelOptions& model);
FlagGroup source_flags(SourceSpec& source);
FlagGroup replay_flags(SourceSpec& source);
/// Over each of its rules too, and over the clips that a signal asks for.
FlagGroup clip_flags(ClipRule& rule);

/// These belong to one stage or camera, and so only to `--model`.
FlagGroup stage_flags(StageSpec& stage, std::vector<std::string>& classes);
FlagGroup rule_flags(ClipRule& rule, std::vector<std::string>& classes);
FlagGroup correction_flags(Correction& correction);

/// A command's own groups, and then all of those.
std::vector<FlagGroup> with_work_flags(std::vector<FlagGroup> groups, RunOptions& options);

}  // namespace framewell::cli
