#pragma once

#include <string>
#include <vector>

#include "cuda/backend/planner.hpp"

namespace framewell::cuda {

/// By buffer: the constants that operations read, and null for all others. All of a model's shapes,
/// buckets and slots share those of equal content.
using Weights = std::vector<std::shared_ptr<const Buffer>>;

/// Takes the host's copies out of the program.
Weights upload_weights(Gpu& gpu, const std::string& owner, Commons& commons,
                       graph::Program& program, const Operations& operations);

}  // namespace framewell::cuda
