#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cuda/ops/libraries.hpp"
#include "cuda/ops/plan.hpp"
#include "cuda/runtime/gpu.hpp"

namespace framewell::cuda {

/// A step at one count of items.
struct Operation {
  std::shared_ptr<Plans> plans;  ///< Shared by equal layers. Tuning leaves only the fastest.
  std::vector<graph::View> operands;
};

struct Operations {
  std::vector<Operation> entries;
  std::map<int, std::vector<Operation>> buckets;  ///< By count of items; one for each step.
};

/// Decides what runs each step, and builds its candidate plans on all cores. A convolution is fused
/// on cuDNN; failing that, bare on cuDNN; and failing that, a generated kernel. The program gains
/// the filters and extra steps that those choices need.
Operations plan_operations(Gpu& gpu, LibraryPool& libraries, graph::Program& program,
                           std::span<const int> buckets, const Log& log);

}  // namespace framewell::cuda
