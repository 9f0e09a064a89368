#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <span>

#include "graph/branches.hpp"

namespace framewell::cuda {

/// Calls `enqueue` for each step in order. On a stream that is capturing, the graph gets only the
/// edges that the turns ask for, so independent steps run side by side. Later work follows them
/// all.
void enqueue_branches(cudaStream_t stream, std::span<const graph::Turn> turns,
                      const std::function<void(std::size_t)>& enqueue);

}  // namespace framewell::cuda
