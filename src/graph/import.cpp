#include "graph/import.hpp"

#include <fmt/format.h>
#include <onnx-ml.pb.h>

#include <algorithm>
#include <limits>
#include <set>

#include "core/elements.hpp"
#include "core/fail.hpp"
#include "core/os.hpp"
#include "graph/fingerprint.hpp"
#include "graph/import_tensor.hpp"
#include "graph/inline_functions.hpp"
#include "graph/onnx_types.hpp"
#include "graph/order.hpp"

namespace framewell::graph {
namespace {

namespace onnx = framewell_onnx;
namespace fs = std::filesystem;

bool is_standard(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

TensorInfo import_info(const onnx::ValueInfoProto& proto) {
  const auto& tensor = proto.type().tensor_type();
  const std::optional<DataType> type = type_from_onnx(tensor.elem_type());
  if (!type) {
    fail(ErrorCode::unsupported, "'{}' is not a tensor of integers, booleans or IEEE floats",
         proto.name());
  }
  TensorInfo info{proto.name(), *type, {}};
  for (const auto& side : tensor.shape().dim()) {
    info.shape.push_back(side.has_dim_value() && side.dim_value() > 0 ? side.dim_value() : -1);
  }
  return info;
}

Node import_node(const onnx::NodeProto& proto, const ModelFolder& folder, int opset);
void import_body(const onnx::GraphProto& body, const ModelFolder& folder, Graph& graph);

/// What is not kept is still read, so that no tensor escapes the checks on external data.
void check_sparse(const onnx::SparseTensorProto& proto, const ModelFolder& folder) {
  import_tensor(proto.values(), folder);
  import_tensor(proto.indices(), folder);
}

void check_subgraph(const onnx::GraphProto& proto, const ModelFolder& folder) {
  for (const auto& tensor : proto.initializer()) import_tensor(tensor, folder);
  for (const auto& tensor : proto.sparse_initializer()) check_sparse(tensor, folder);
  for (const auto& node : proto.node()) import_node(node, folder, 0);
}

void check_others(const onnx::AttributeProto& proto, const ModelFolder& folder) {
  check_sparse(proto.sparse_tensor(), folder);
  for (const auto& body : proto.graphs()) check_subgraph(body, folder);
  for (const auto& tensor : proto.tensors()) import_tensor(tensor, folder);
}

std::optional<Attribute> import_attribute(const onnx::AttributeProto& proto,
                                          const ModelFolder& folder) {
  check_subgraph(proto.g(), folder);
  check_others(proto, folder);
  switch (proto.type()) {
    case onnx::AttributeProto::INT:
      return std::int64_t{proto.i()};
    case onnx::AttributeProto::FLOAT:
      return proto.f();
    case onnx::AttributeProto::STRING:
      return proto.s();
    case onnx::AttributeProto::INTS:
      return Shape(proto.ints().begin(), proto.ints().end());
    case onnx::AttributeProto::FLOATS:
      return std::vector<float>(proto.floats().begin(), proto.floats().end());
    case onnx::AttributeProto::STRINGS:
      return fmt::format("{}", fmt::join(proto.strings(), ","));
    default:
      return import_tensor(proto.t(), folder);
  }
}

/// Its inputs are the values that it reads from the graphs around it.
Graph import_branch(const onnx::GraphProto& body, const ModelFolder& folder, int opset) {
  Graph branch{.opset = opset};
  import_body(body, folder, branch);
  std::set<std::string> known{""};
  for (const auto& constant : branch.constants) known.insert(constant.first);
  for (const Node& node : branch.nodes) known.insert(node.outputs.begin(), node.outputs.end());
  const auto read = [&](const std::string& name) {
    if (known.insert(name).second) branch.inputs.push_back({.name = name});
  };
  for (const auto& output : body.output()) {
    branch.outputs.push_back({.name = output.name()});
    read(output.name());
  }
  for (const Node& node : branch.nodes) std::for_each(node.inputs.begin(), node.inputs.end(), read);
  order_nodes(branch);
  return branch;
}

Node import_node(const onnx::NodeProto& proto, const ModelFolder& folder, int opset) {
  Node node{.op = (is_standard(proto.domain()) ? "" : proto.domain() + ".") + proto.op_type(),
            .name = proto.name(),
            .inputs = {proto.input().begin(), proto.input().end()},
            .outputs = {proto.output().begin(), proto.output().end()}};
  if (node.name.empty() && !node.outputs.empty()) node.name = node.outputs.front();
  for (const auto& attribute : proto.attribute()) {
    if (node.op == "If" && attribute.has_g() && !node.inputs.empty()) {
      check_others(attribute, folder);
      Graph branch = import_branch(attribute.g(), folder, opset);
      for (const TensorInfo& input : branch.inputs) node.inputs.push_back(input.name);
      node.branches[attribute.name()] = std::make_shared<Graph>(std::move(branch));
    } else if (auto value = import_attribute(attribute, folder)) {
      node.attributes.emplace(attribute.name(), std::move(*value));
    } else if (attribute.has_t()) {
      node.op += fmt::format("(type {})", attribute.t().data_type());
    }
  }
  return node;
}

std::optional<Tensor> constant_of(const Node& node) {
  if (node.op != "Constant" || node.outputs.size() != 1) return std::nullopt;
  if (const auto* value = node.find<Tensor>("value")) return *value;
  if (const auto* value = node.find<float>("value_float")) {
    return tensor_of<float>(DataType::float32, {}, {*value});
  }
  if (const auto* value = node.find<std::int64_t>("value_int")) {
    return tensor_of<std::int64_t>(DataType::int64, {}, {*value});
  }
  if (const auto* values = node.find<std::vector<float>>("value_floats")) {
    return tensor_of(DataType::float32, {std::ssize(*values)}, *values);
  }
  if (const auto* values = node.find<Shape>("value_ints")) {
    return tensor_of(DataType::int64, {std::ssize(*values)}, *values);
  }
  return std::nullopt;
}

void import_body(const onnx::GraphProto& body, const ModelFolder& folder, Graph& graph) {
  std::set<std::string> weights;
  // Weights that Framewell cannot hold become operators that it lacks, so only ONNX Runtime runs
  // it.
  const auto foreign = [&](const std::string& kind, const std::string& name) {
    graph.nodes.push_back({.op = kind, .name = name, .outputs = {name}});
  };
  for (const auto& proto : body.initializer()) {
    if (!weights.insert(proto.name()).second) continue;
    if (auto tensor = import_tensor(proto, folder)) {
      graph.constants.emplace(proto.name(), std::move(*tensor));
    } else {
      foreign(fmt::format("Initializer(type {})", proto.data_type()), proto.name());
    }
  }
  for (const auto& proto : body.sparse_initializer()) {
    check_sparse(proto, folder);
    if (weights.insert(proto.values().name()).second) {
      foreign("Initializer(sparse)", proto.values().name());
    }
  }
  for (const auto& proto : body.node()) {
    Node node = import_node(proto, folder, graph.opset);
    const std::optional<Tensor> constant = constant_of(node);
    if (!constant || !graph.constants.emplace(node.outputs[0], *constant).second) {
      graph.nodes.push_back(std::move(node));
    }
  }
}

void import_signature(const onnx::GraphProto& body, Graph& graph) {
  std::set<std::string> weights;
  for (const auto& proto : body.initializer()) weights.insert(proto.name());
  for (const auto& proto : body.sparse_initializer()) weights.insert(proto.values().name());
  for (const auto& input : body.input()) {
    if (weights.contains(input.name())) continue;
    graph.inputs.push_back(import_info(input));
    if (!input.type().tensor_type().has_shape()) {
      fail(ErrorCode::invalid_model,
           "the input '{}' declares no rank, which ONNX requires; export it with a shape, whose "
           "sides may be open",
           input.name());
    }
  }
  for (const auto& output : body.output()) graph.outputs.push_back(import_info(output));
}

Import import_bytes(const std::string& bytes, const fs::path& path) {
  onnx::ModelProto model;
  if (bytes.starts_with("version https://git-lfs")) {
    fail(ErrorCode::invalid_model, "this is a Git LFS pointer, not a model; run `git lfs pull`");
  }
  if (!model.ParseFromString(bytes) || model.graph().output().empty()) {
    // Exporters write the IR version first, so its tag tells a damaged model from a foreign file.
    const bool begins_as_onnx = bytes.size() > 1 && bytes[0] == '\x08';
    fail(ErrorCode::invalid_model, "{}",
         begins_as_onnx ? "the model is cut off or damaged; download or export it again"
                        : "this is not an ONNX model; export the network to ONNX first");
  }
  Graph graph{.path = path};
  for (const auto& opset : model.opset_import()) {
    if (is_standard(opset.domain())) graph.opset = static_cast<int>(opset.version());
  }
  if (model.opset_import().empty()) {
    fail(ErrorCode::invalid_model, "the model is cut off or damaged: it names no opset");
  }
  for (const auto& entry : model.metadata_props()) graph.metadata[entry.key()] = entry.value();

  std::string contents = fingerprint(std::as_bytes(std::span(bytes)));
  const ModelFolder folder{fs::canonical(fs::absolute(path).parent_path()),
                           fs::canonical(path).parent_path(), contents};
  for (const auto& function : model.functions()) {
    for (const auto& node : function.node()) import_node(node, folder, 0);
    for (const auto& attribute : function.attribute_proto()) import_attribute(attribute, folder);
    for (const auto& opset : function.opset_import()) {
      if (graph.opset == 0 && is_standard(opset.domain()))
        graph.opset = static_cast<int>(opset.version());
    }
  }
  inline_functions(model);
  import_signature(model.graph(), graph);
  import_body(model.graph(), folder, graph);
  order_nodes(graph);
  return {std::move(graph), fingerprint(std::as_bytes(std::span(contents)))};
}

}  // namespace

Graph import_onnx(const fs::path& path) { return import_with_fingerprint(path).graph; }

Import import_with_fingerprint(const fs::path& path) {
  const std::string bytes =
      os::read_file(path, std::numeric_limits<int>::max(), ErrorCode::invalid_model);
  try {
    return import_bytes(bytes, path);
  } catch (const Error& error) {
    const bool about_a_shape = error.code() == ErrorCode::invalid_argument;
    fail(about_a_shape ? ErrorCode::invalid_model : error.code(), "{}: {}", path.string(),
         error.what());
  }
}

}  // namespace framewell::graph
