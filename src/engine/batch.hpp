#pragma once

#include <span>

#include "engine/replies.hpp"

namespace framewell {

/// Only once it has its program.
const schedule::Lane& lane_of(const Request& request);

int count_jobs(std::span<const Share> batch);

/// Runs shares of one lane on a slot of their program, and adds what comes out to each request's
/// result. If it throws, it has added nothing.
void run_batch(std::span<const Share> batch, int slot, const Reporting& reporting,
               const Device& device);

}  // namespace framewell
