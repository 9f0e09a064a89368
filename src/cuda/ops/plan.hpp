#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "graph/program.hpp"

namespace framewell::cuda {

struct Libraries;

struct Launch {
  cudaStream_t stream = nullptr;
  int items = 1;
  std::span<void* const> operands;  ///< The address of each of the recipe's views, in item 0.
  Libraries* libraries = nullptr;
  void* workspace = nullptr;
  unsigned* overflow = nullptr;  ///< Set to 1 by a kernel that stores a float16 that is not finite.
};

/// One way to run a step. It holds no address, so equal layers and all slots share it.
class Plan {
 public:
  Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  virtual ~Plan() = default;

  virtual std::string name() const = 0;
  virtual std::int64_t workspace_bytes() const { return 0; }
  /// False for a library's, which ignores Launch::overflow and needs a fence before it.
  virtual bool is_generated() const { return true; }
  /// What its recipe can restore it from. Empty where it cannot be saved.
  virtual std::string save() const = 0;
  /// Can be captured. Safe from any thread.
  virtual void enqueue(const Launch& launch) const = 0;
};

using Plans = std::vector<std::shared_ptr<const Plan>>;

/// The most workspace that a plan may ask for.
inline constexpr std::int64_t workspace_limit = std::int64_t{128} << 20;

/// How to get plans for a step at one count of items.
struct Recipe {
  std::string key;  ///< Recipes with equal keys give equal plans.
  std::vector<graph::View> operands;
  /// The candidates to measure; none where the library cannot do it. Slow, and safe from any
  /// thread.
  std::function<Plans(Libraries&)> build;
  /// The one plan that was saved; none where the library no longer takes it.
  std::function<Plans(Libraries&, const std::string&)> restore;
  /// Its plans take each item as this many, so that one plan serves items of any size.
  int parts = 1;
};

}  // namespace framewell::cuda
