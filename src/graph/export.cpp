#include "graph/export.hpp"

#include <onnx-ml.pb.h>

#include <sstream>

#include "core/fail.hpp"
#include "graph/onnx_types.hpp"

namespace framewell::graph {
namespace {

namespace onnx = framewell_onnx;

int onnx_type(DataType type) {
  return static_cast<int>(onnx_type_codes.at(static_cast<std::size_t>(type)));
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

void write(const Attribute& value, onnx::AttributeProto& proto) {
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

void split_into_strings(onnx::AttributeProto& proto) {
  std::istringstream list(proto.s());
  for (std::string word; std::getline(list, word, ',');) proto.add_strings(word);
  proto.clear_s();
  proto.set_type(onnx::AttributeProto::STRINGS);
}

void write(const Graph& graph, onnx::GraphProto& body);

void write(const Node& node, onnx::NodeProto& proto) {
  proto.set_op_type(node.op);
  proto.set_name(node.name);
  for (const std::string& name : node.inputs) proto.add_input(name);
  for (const std::string& name : node.outputs) proto.add_output(name);
  for (const auto& [name, value] : node.attributes) {
    auto& attribute = *proto.add_attribute();
    attribute.set_name(name);
    write(value, attribute);
    if (name == "activations") split_into_strings(attribute);
  }
  // The inputs after an If's condition are only those that its branches read.
  if (!node.branches.empty()) proto.mutable_input()->DeleteSubrange(1, proto.input_size() - 1);
  for (const auto& [name, branch] : node.branches) {
    auto& attribute = *proto.add_attribute();
    attribute.set_name(name);
    attribute.set_type(onnx::AttributeProto::GRAPH);
    write(*branch, *attribute.mutable_g());
    for (const TensorInfo& output : branch->outputs) {
      attribute.mutable_g()->add_output()->set_name(output.name);
    }
  }
}

/// Without its inputs and outputs.
void write(const Graph& graph, onnx::GraphProto& body) {
  body.set_name("graph");
  for (const auto& [name, tensor] : graph.constants) {
    auto& proto = *body.add_initializer();
    proto.set_name(name);
    write(tensor, proto);
  }
  for (const Node& node : graph.nodes) write(node, *body.add_node());
}

}  // namespace

std::string export_onnx(const Graph& graph, OutputTypes output_types) {
  onnx::ModelProto model;
  model.set_ir_version(8);
  model.add_opset_import()->set_version(graph.opset);
  for (const auto& [key, value] : graph.metadata) {
    auto& entry = *model.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
  auto& body = *model.mutable_graph();
  write(graph, body);
  for (const TensorInfo& info : graph.inputs) write(info, *body.add_input(), true);
  for (const TensorInfo& info : graph.outputs) {
    auto& proto = *body.add_output();
    write(info, proto, !info.shape.empty());
    if (output_types == OutputTypes::inferred) proto.clear_type();
  }
  if (model.ByteSizeLong() > INT32_MAX) {
    fail(ErrorCode::limit_exceeded, "the model is past the 2 GiB that one ONNX file can hold");
  }
  return model.SerializeAsString();
}

}  // namespace framewell::graph
