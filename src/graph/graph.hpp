#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <framewell/model.hpp>

namespace framewell::graph {

/// A list of strings is one, with commas between them.
using Attribute = std::variant<std::int64_t, float, std::string, Shape, std::vector<float>, Tensor>;

using Attributes = std::map<std::string, Attribute>;

struct Graph;

struct Node {
  std::string op;  ///< Outside ONNX's own domain, prefixed with that domain.
  std::string name;
  std::vector<std::string> inputs;  ///< An omitted optional one is empty.
  std::vector<std::string> outputs;
  Attributes attributes;
  /// An If's, by their attributes' names. What they read from outside is their inputs, and is among
  /// the node's inputs too.
  std::map<std::string, std::shared_ptr<const Graph>> branches;

  /// Null where absent. Throws where it has another type.
  template <typename T>
  const T* find(const std::string& attribute) const;

  template <typename T>
  T get(const std::string& attribute, T fallback) const {  // NOLINT(*-value-param): it is moved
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
