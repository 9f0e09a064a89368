#pragma once

#include "cuda/backend/network.hpp"

namespace framewell::cuda {

/// Times each operation's candidates on the GPU, and keeps only the fastest. The debug log gets
/// every step's time.
void tune(Network& network, const Log& log);

}  // namespace framewell::cuda
