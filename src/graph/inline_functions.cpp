#include "graph/inline_functions.hpp"

#include <onnx-ml.pb.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/fail.hpp"

namespace framewell::graph {
namespace {

using framewell_onnx::AttributeProto;
using framewell_onnx::FunctionProto;
using framewell_onnx::GraphProto;
using framewell_onnx::NodeProto;
using NodeList = google::protobuf::RepeatedPtrField<NodeProto>;

/// Fits the nodes of a function to one call of it.
class CallSite {
 public:
  CallSite(const FunctionProto& function, const NodeProto& call, int number)
      : prefix_(
            fmt::format("{:.60}#{}/", call.name().empty() ? call.op_type() : call.name(), number)) {
    names_[""] = "";
    for (int i = 0; i < function.input_size(); ++i) {
      names_[function.input(i)] = i < call.input_size() ? call.input(i) : "";
    }
    for (int i = 0; i < std::min(function.output_size(), call.output_size()); ++i) {
      if (!call.output(i).empty()) names_.emplace(function.output(i), call.output(i));
    }
    for (const auto& given : function.attribute_proto()) attributes_[given.name()] = &given;
    for (const auto& given : call.attribute()) attributes_[given.name()] = &given;
  }

  void rename(std::string& name) const {
    const auto found = names_.find(name);
    name = found != names_.end() ? found->second : prefix_ + name;
  }

  /// Calls `charge` with the size of each attribute that it copies.
  template <typename Charge>
  void fit(NodeProto& node, const Charge& charge) const {
    if (!node.name().empty()) node.set_name(prefix_ + node.name());
    for (std::string& name : *node.mutable_input()) rename(name), charge(name.size());
    for (std::string& name : *node.mutable_output()) rename(name), charge(name.size());
    google::protobuf::RepeatedPtrField<AttributeProto> own;
    own.Swap(node.mutable_attribute());
    for (AttributeProto& attribute : own) {
      if (attribute.ref_attr_name().empty()) {
        if (attribute.has_g()) fit(*attribute.mutable_g(), charge);
        node.add_attribute()->Swap(&attribute);
      } else if (attributes_.contains(attribute.ref_attr_name())) {
        const AttributeProto& given = *attributes_.at(attribute.ref_attr_name());
        charge(given.ByteSizeLong());
        (*node.add_attribute() = given).set_name(attribute.name());
      }
    }
  }

 private:
  template <typename Charge>
  void fit(GraphProto& body, const Charge& charge) const {
    for (auto& input : *body.mutable_input()) rename(*input.mutable_name());
    for (auto& output : *body.mutable_output()) rename(*output.mutable_name());
    for (auto& tensor : *body.mutable_initializer()) rename(*tensor.mutable_name());
    for (NodeProto& node : *body.mutable_node()) fit(node, charge);
  }

  std::string prefix_;
  std::map<std::string, std::string> names_;
  std::map<std::string, const AttributeProto*> attributes_;
};

class Inliner {
 public:
  explicit Inliner(const framewell_onnx::ModelProto& model)
      : room_((64 << 20) + 2 * model.ByteSizeLong()) {
    for (const FunctionProto& function : model.functions()) {
      functions_[{function.domain(), function.name(), function.overload()}] = &function;
    }
  }

  void expand(GraphProto& body, int depth) {
    NodeList given;
    given.Swap(body.mutable_node());
    for (NodeProto& node : given) append(node, body, depth);
  }

 private:
  void append(NodeProto& node, GraphProto& body, int depth) {
    if (depth > 64) fail(ErrorCode::invalid_model, "the function '{}' recurses", node.op_type());
    const auto found = functions_.find({node.domain(), node.op_type(), node.overload()});
    if (found == functions_.end()) {
      for (AttributeProto& attribute : *node.mutable_attribute()) {
        if (attribute.has_g()) expand(*attribute.mutable_g(), depth + 1);
      }
      return body.add_node()->Swap(&node);
    }
    const FunctionProto& function = *found->second;
    const auto charge = [this](std::size_t bytes) {
      if (bytes > room_) fail(ErrorCode::limit_exceeded, "its functions expand to too many nodes");
      room_ -= bytes;
    };
    constexpr std::size_t node_overhead = 256;
    charge(function.ByteSizeLong() + node_overhead * (1 + function.node_size()));
    const CallSite site(function, node, calls_++);
    for (NodeProto part : function.node()) {
      site.fit(part, charge);
      append(part, body, depth + 1);
    }
    // A function may return one of its inputs, or one value twice.
    for (int i = 0; i < std::min(function.output_size(), node.output_size()); ++i) {
      std::string source = function.output(i);
      site.rename(source);
      if (node.output(i).empty() || source == node.output(i)) continue;
      NodeProto& copy = *body.add_node();
      copy.set_op_type("Identity");
      copy.add_input(source);
      copy.add_output(node.output(i));
    }
  }

  std::map<std::array<std::string, 3>, const FunctionProto*> functions_;
  std::size_t room_;
  int calls_ = 0;
};

}  // namespace

void inline_functions(framewell_onnx::ModelProto& model) {
  if (!model.functions().empty()) Inliner(model).expand(*model.mutable_graph(), 0);
}

}  // namespace framewell::graph
