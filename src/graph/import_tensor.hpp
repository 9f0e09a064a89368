#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <framewell/tensor.hpp>

namespace framewell_onnx {
class TensorProto;
}

namespace framewell::graph {

/// They differ where the model is a link, as in Hugging Face's cache, which links a model and its
/// weights to files side by side elsewhere. Both are canonical.
struct ModelFolder {
  std::filesystem::path named;
  std::filesystem::path real;
  std::string& contents;  ///< Gains a key for each tensor that lies in another file.
};

/// Nothing for a type that Framewell lacks. External data must lie within `folder`, whatever its
/// type, since ONNX Runtime will read it too.
std::optional<Tensor> import_tensor(const framewell_onnx::TensorProto& proto,
                                    const ModelFolder& folder);

}  // namespace framewell::graph
