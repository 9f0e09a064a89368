#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include <framewell/model.hpp>

namespace framewell::graph {

using Attribute = std::variant<std::int64_t, float, std::string, Shape, std::vector<float>, Tensor>;

struct Node {
  std::string op;  ///< Outside ONNX's own domain, prefixed with that domain.
  std::string name;
  std::vector<std::string> inputs;  ///< An omitted optional one is empty.
  std::vector<std::string> outputs;
  std::map<std::string, Attribute> attributes;

  /// Null where absent. Throws where it has another type.
  template <typename T>
  const T* find(const std::string& attribute) const;

  template <typename T>
  T get(const std::string& attribute, T fallback) const {
    const T* value = find<T>(attribute);
    return value != nullptr ? *value : std::move(fallback);
  }

  std::int64_t integer(const std::string& attribute, std::int64_t fallback) const {
    return get<std::int64_t>(attribute, fallback);
  }
};

/// An ONNX model as it was exported, checked for consistency.
struct Graph {
  std::filesystem::path path;
  int opset = 0;
  std::vector<TensorInfo> inputs;  ///< Without those that are only weights.
  std::vector<TensorInfo> outputs;
  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> constants;  ///< Weights, and the values of Constant nodes.
  std::vector<Node> nodes;                  ///< Each after the nodes that it reads.
};

/// Throws ErrorCode::invalid_model for a missing, cut-off or foreign file, and for external weights
/// outside the model's folder.
Graph import_onnx(const std::filesystem::path& path);

}  // namespace framewell::graph
