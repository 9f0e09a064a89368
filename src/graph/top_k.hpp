#pragma once

#include <framewell/tensor.hpp>

namespace framewell::graph {

/// What a TopK step writes, worked out on the host.
Tensor top_places(const Tensor& input, int axis, std::int64_t k, bool largest);

}  // namespace framewell::graph
