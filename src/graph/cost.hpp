#pragma once

#include "graph/program.hpp"

namespace framewell::graph {

/// The least that a step must do.
struct Cost {
  std::int64_t bytes = 0;  ///< With each operand read or written once.
  std::int64_t flops = 0;  ///< In its products, of which a convolution's padding channels are part.
  DataType type = DataType::float16;  ///< Of those products' factors.
};

Cost cost_of(const Program& program, const Step& step, int items);

}  // namespace framewell::graph
