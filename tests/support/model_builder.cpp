#include "support/model_builder.hpp"

#include <cmath>
#include <fstream>

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "graph/export.hpp"
#include "support/support.hpp"

namespace framewell::test {

std::string ModelBuilder::input(const std::string& name, const Shape& shape, DataType type) {
  graph_.inputs.push_back({name, type, shape});
  return name;
}

void ModelBuilder::output(const std::string& name, const std::string& value, const Shape& shape,
                          DataType type) {
  graph_.nodes.push_back({.op = "Identity", .name = name, .inputs = {value}, .outputs = {name}});
  graph_.outputs.push_back({name, type, shape});
}

std::string ModelBuilder::constant(const Tensor& tensor) {
  return graph_.constants.emplace(next_name(), tensor).first->first;
}

std::string ModelBuilder::integers(const Shape& values) {
  return constant(tensor_of(DataType::int64, {std::ssize(values)}, values));
}

std::string ModelBuilder::scalar(float value) {
  return constant(tensor_of<float>(DataType::float32, {}, {value}));
}

std::string ModelBuilder::weights(const Shape& shape) {
  const std::int64_t inputs = element_count(shape) / shape.at(0);
  const float reach = std::sqrt(3.0F / static_cast<float>(inputs));
  return constant(random_tensor(shape, names_, -reach, reach));
}

std::string ModelBuilder::node(const std::string& op, const std::vector<std::string>& inputs,
                               const Attributes& attributes) {
  return node(op, inputs, attributes, 1).front();
}

std::vector<std::string> ModelBuilder::node(const std::string& op,
                                            const std::vector<std::string>& inputs,
                                            const Attributes& attributes, int outputs) {
  std::vector<std::string> names;
  while (std::ssize(names) < outputs) names.push_back(next_name());
  graph_.nodes.push_back({op, op + "_" + names.front(), inputs, names, attributes});
  return names;
}

std::string ModelBuilder::conv(const std::string& x, std::int64_t from, std::int64_t to,
                               std::int64_t kernel, std::int64_t stride, std::int64_t groups) {
  const std::string filter = weights({to, from / groups, kernel, kernel});
  const std::string bias = constant(random_tensor({to}, names_, -0.2F, 0.2F));
  return node("Conv", {x, filter, bias},
              {{"strides", Shape(2, stride)}, {"pads", Shape(4, kernel / 2)}, {"group", groups}});
}

std::string ModelBuilder::branch(const std::string& condition, const graph::Graph& yes,
                                 const graph::Graph& no) {
  std::vector<std::string> inputs{condition};
  for (const TensorInfo& input : yes.inputs) inputs.push_back(input.name);
  for (const TensorInfo& input : no.inputs) inputs.push_back(input.name);
  std::string result = node("If", inputs);
  graph_.nodes.back().branches = {{"then_branch", std::make_shared<graph::Graph>(yes)},
                                  {"else_branch", std::make_shared<graph::Graph>(no)}};
  return result;
}

std::filesystem::path ModelBuilder::save(const std::filesystem::path& path) const {
  std::ofstream(path, std::ios::binary) << graph::export_onnx(graph_);
  return path;
}

}  // namespace framewell::test
