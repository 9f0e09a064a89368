#pragma once

#include "engine/loaded_model.hpp"
#include "engine/runtime_impl.hpp"

namespace framewell {

/// The runtime's model of these contents and options, if it has one. Otherwise chooses a back end,
/// and returns the model compiled and warm.
std::shared_ptr<LoadedModel> load_model(const std::filesystem::path& path,
                                        const ModelOptions& options, Runtime::Impl& runtime);

}  // namespace framewell
