#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <framewell/tensor.hpp>

#include "core/log.hpp"
#include "graph/graph.hpp"

namespace framewell::onnxruntime {

struct SessionOptions {
  std::string provider = "cpu";  ///< Or "cuda" or "tensorrt".
  int gpu = 0;                   ///< For those two.
  int threads = 1;               ///< That work on one run, the caller's included.
  Log log;
  bool rewrite =
      true;  ///< Lets it fuse nodes. A reference is better without, as fusions have faults.
};

/// A model in ONNX Runtime. Safe from any thread.
class Session {
 public:
  /// Throws ErrorCode::invalid_model or ErrorCode::unsupported with ONNX Runtime's reason, and
  /// ErrorCode::device_unavailable where the library or the provider is absent.
  explicit Session(const std::filesystem::path& model, const SessionOptions& options = {});
  /// Of a graph that may have been edited. Only the names of its outputs count.
  explicit Session(const graph::Graph& graph, const SessionOptions& options = {});
  ~Session();

  const std::vector<std::string>& input_names() const noexcept;
  const std::vector<std::string>& output_names() const noexcept;

  /// Dense host tensors in, and out, in the model's order.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace framewell::onnxruntime
