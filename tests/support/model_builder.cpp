#include "support/model_builder.hpp"

#include <onnx-ml.pb.h>

#include <cmath>
#include <fstream>

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "graph/onnx_types.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

namespace onnx = framewell_onnx;

int onnx_type(DataType type) {
  return static_cast<int>(graph::onnx_type_codes.at(static_cast<std::size_t>(type)));
}

void write(const Tensor& tensor, onnx::TensorProto& proto) {
  proto.set_data_type(onnx_type(tensor.type()));
  for (const std::int64_t side : tensor.shape()) proto.add_dims(side);
  proto.set_raw_data(tensor.bytes().data(), tensor.bytes().size());
}

void write(const TensorInfo& info, onnx::ValueInfoProto& proto, bool with_shape) {
  proto.set_name(info.name);
  auto& type = *proto.mutable_type()->mutable_tensor_type();
  type.set_elem_type(onnx_type(info.type));
  if (!with_shape) return;
  auto& shape = *type.mutable_shape();
  for (const std::int64_t side : info.shape) {
    auto& dim = *shape.add_dim();
    if (side >= 0) dim.set_dim_value(side);
  }
}

void write(const graph::Attribute& value, onnx::AttributeProto& proto) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    proto.set_type(onnx::AttributeProto::INT);
    proto.set_i(*integer);
  } else if (const auto* number = std::get_if<float>(&value)) {
    proto.set_type(onnx::AttributeProto::FLOAT);
    proto.set_f(*number);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    proto.set_type(onnx::AttributeProto::STRING);
    proto.set_s(*text);
  } else if (const auto* integers = std::get_if<Shape>(&value)) {
    proto.set_type(onnx::AttributeProto::INTS);
    proto.mutable_ints()->Add(integers->begin(), integers->end());
  } else if (const auto* numbers = std::get_if<std::vector<float>>(&value)) {
    proto.set_type(onnx::AttributeProto::FLOATS);
    proto.mutable_floats()->Add(numbers->begin(), numbers->end());
  } else {
    proto.set_type(onnx::AttributeProto::TENSOR);
    write(std::get<Tensor>(value), *proto.mutable_t());
  }
}

}  // namespace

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

std::filesystem::path ModelBuilder::save(const std::filesystem::path& path) const {
  onnx::ModelProto model;
  model.set_ir_version(8);
  model.add_opset_import()->set_version(graph_.opset);
  for (const auto& [key, value] : graph_.metadata) {
    auto& entry = *model.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
  auto& body = *model.mutable_graph();
  body.set_name("test");
  for (const TensorInfo& info : graph_.inputs) write(info, *body.add_input(), true);
  for (const TensorInfo& info : graph_.outputs)
    write(info, *body.add_output(), !info.shape.empty());
  for (const auto& [name, tensor] : graph_.constants) {
    auto& proto = *body.add_initializer();
    proto.set_name(name);
    write(tensor, proto);
  }
  for (const graph::Node& node : graph_.nodes) {
    auto& proto = *body.add_node();
    proto.set_op_type(node.op);
    proto.set_name(node.name);
    for (const std::string& name : node.inputs) proto.add_input(name);
    for (const std::string& name : node.outputs) proto.add_output(name);
    for (const auto& [name, value] : node.attributes) {
      auto& attribute = *proto.add_attribute();
      attribute.set_name(name);
      write(value, attribute);
    }
  }
  std::ofstream(path, std::ios::binary) << model.SerializeAsString();
  return path;
}

}  // namespace framewell::test
