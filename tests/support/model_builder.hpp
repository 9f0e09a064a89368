#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "graph/graph.hpp"

namespace framewell::test {

/// Writes small ONNX models. Values are named by the strings that its calls return.
class ModelBuilder {
 public:
  using Attributes = graph::Attributes;

  explicit ModelBuilder(int opset = 17) { graph_.opset = opset; }

  /// -1 leaves an axis open.
  std::string input(const std::string& name, const Shape& shape, DataType type = DataType::float32);
  /// Without a shape, none is declared.
  void output(const std::string& name, const std::string& value, const Shape& shape = {},
              DataType type = DataType::float32);
  void metadata(const std::string& key, const std::string& value) { graph_.metadata[key] = value; }

  std::string constant(const Tensor& tensor);
  std::string integers(const Shape& values);
  std::string scalar(float value);
  /// Random, and scaled so that a layer keeps the size of its input.
  std::string weights(const Shape& shape);

  std::string node(const std::string& op, const std::vector<std::string>& inputs,
                   const Attributes& attributes = {});
  std::vector<std::string> node(const std::string& op, const std::vector<std::string>& inputs,
                                const Attributes& attributes, int outputs);
  /// With a bias, and padding that keeps the size.
  std::string conv(const std::string& x, std::int64_t from, std::int64_t to, std::int64_t kernel,
                   std::int64_t stride = 1, std::int64_t groups = 1);
  /// An If of one output.
  std::string branch(const std::string& condition, const graph::Graph& yes, const graph::Graph& no);

  const graph::Graph& graph() const { return graph_; }
  std::filesystem::path save(const std::filesystem::path& path) const;

 private:
  std::string next_name() { return "v" + std::to_string(names_++); }

  graph::Graph graph_;
  unsigned names_ = 0;
};

}  // namespace framewell::test
