#pragma once

#include <framewell/engine.hpp>

#include "engine/hardware.hpp"

namespace framewell {

/// Chooses a back end for the model, and returns it compiled and warm.
std::shared_ptr<Engine::Impl> load_engine(const std::filesystem::path& path,
                                          const ModelOptions& options, const Hardware& hardware,
                                          const Log& log);

}  // namespace framewell
