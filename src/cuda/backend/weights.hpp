#pragma once

#include <string>
#include <vector>

#include "cuda/backend/planner.hpp"

namespace framewell::cuda {

/// The constants that operations read, in one GPU buffer that all buckets and slots share.
struct Weights {
  Buffer memory;
  std::vector<std::int64_t> offsets;  ///< By buffer; -1 for all others.
};

/// Takes the host's copies out of the program.
Weights upload_weights(Gpu& gpu, const std::string& owner, graph::Program& program,
                       const Operations& operations);

}  // namespace framewell::cuda
