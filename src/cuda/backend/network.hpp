#pragma once

#include <memory>
#include <string>

#include "backend/backend.hpp"
#include "cuda/backend/weights.hpp"
#include "graph/memory_plan.hpp"

namespace framewell::cuda {

/// What a compiled model's slots share. Use it, and destroy it, with the GPU current.
struct Network {
  std::string name;
  std::shared_ptr<Gpu> gpu;
  std::shared_ptr<LibraryPool> libraries;
  graph::Program program;
  Operations operations;
  Weights weights;
  graph::MemoryPlan memory;
  std::vector<std::string> output_names;

  int max_items() const { return operations.buckets.rbegin()->first; }
  /// The smallest bucket that holds this many items.
  int bucket_for(std::int64_t items) const;
  /// Its weights and plans.
  Holdings holdings() const;
};

/// Lowers, plans, uploads and tunes.
Network compile_network(const std::shared_ptr<Gpu>& gpu,
                        const std::shared_ptr<LibraryPool>& libraries,
                        const Compilation& compilation, const Log& log);

}  // namespace framewell::cuda
