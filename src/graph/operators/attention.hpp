#pragma once

#include "graph/operators/call.hpp"

namespace framewell::graph {

/// ONNX's Attention, spelled out as exporters spell it. A later pass fuses both alike.
Values attention(Call& call);
void screen_attention(const Node& node);

}  // namespace framewell::graph
