#pragma once

#include <functional>

#include "backend/backend.hpp"

namespace framewell {

/// A made-up input. Those of different seeds differ in their level as well as their noise.
Tensor sample_input(DataType type, const Shape& shape, int seed);

struct WarmupOptions {
  bool every_slot = true;  ///< See Backend::specialises.
  bool tensors = true;     ///< Without them, only frames run and nothing is compared.
  std::function<void(const WarmupStep&)> report;
  Log log;
  std::function<void(int items, double ms)> on_network_ms;  ///< Each bucket's steady time.
};

/// Runs every bucket, and checks that distinct inputs in a batch agree with their solo results.
/// Returns the most items that may run side by side: 1, with a warning, where they do not agree.
int warm_up(Executable& executable, const Compilation& compilation, Transfer& transfer,
            const WarmupOptions& options);

}  // namespace framewell
