#pragma once

namespace framewell_onnx {
class ModelProto;
}

namespace framewell::graph {

/// Replaces each call of a function that the model defines with that function's nodes.
void inline_functions(framewell_onnx::ModelProto& model);

}  // namespace framewell::graph
