#pragma once

#include <map>
#include <span>
#include <vector>

#include "cuda/backend/workshop.hpp"

namespace framewell::cuda {

struct Operations {
  std::vector<Operation> entries;
  std::map<int, std::vector<Operation>> buckets;  ///< By count of items; one for each step.
};

/// Decides what runs each step, and builds its candidate plans on all cores. A convolution is fused
/// on cuDNN; failing that, bare on cuDNN; and failing that, a generated kernel. The program gains
/// the filters and extra steps that those choices need.
Operations plan_operations(const Gpu& gpu, Workshop& workshop, graph::Program& program,
                           std::span<const int> buckets, const Log& log);

}  // namespace framewell::cuda
