#pragma once

#include "backend/backend.hpp"
#include "engine/overflow/findings.hpp"

namespace framewell {

/// `backend`, for one model, except that no run returns what an overflow of float16 has spoiled.
/// Such a run finds the nodes that need float32 on its own input, compiles the model again, says
/// so, and answers from that. A NaN or infinity that float32 gives too changes nothing.
std::shared_ptr<Backend> guard_against_overflow(std::shared_ptr<Backend> backend,
                                                std::shared_ptr<Findings> findings, const Log& log);

}  // namespace framewell
