#pragma once

#include <framewell/model.hpp>

#include "cuda/backend/arena.hpp"

namespace framewell::cuda {

/// Without the host's time to launch it, which is longer than a small layer. It captures no graph,
/// since each capture is a moment in which the host program cannot synchronise the device.
double microseconds(Gpu& gpu, Stream& stream, const std::function<void()>& enqueue);

/// Times one plan of a step alone, on whatever the arena holds.
double microseconds(const Network& network, const Arena& arena, const Operation& operation,
                    const Plan& plan, int items);

/// Leaves each operation with its fastest plan, and has the workshop remember the contests. Nothing
/// else may use the arena meanwhile, and its workspace may be too small afterwards.
void tune(Network& network, const Arena& arena, Workshop& workshop, const Log& log);

/// Each step of the bucket for this many items, timed alone. Nothing else may use the arena.
std::vector<LayerTime> profile(const Network& network, const Arena& arena, int items);

}  // namespace framewell::cuda
