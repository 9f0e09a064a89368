#pragma once

#include <filesystem>
#include <optional>

#include <framewell/tensor.hpp>

namespace framewell_onnx {
class TensorProto;
}

namespace framewell::graph {

/// Nothing for a type that Framewell lacks. External data must lie within `folder`, whatever its
/// type, since ONNX Runtime will read it too.
std::optional<Tensor> import_tensor(const framewell_onnx::TensorProto& proto,
                                    const std::filesystem::path& folder);

}  // namespace framewell::graph
