#include "fuzz/mutate.hpp"

#include <onnx-ml.pb.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <random>
#include <set>

#include "graph/operators/registry.hpp"

namespace framewell::fuzz {
namespace {

using framewell_onnx::AttributeProto;
using framewell_onnx::GraphProto;
using framewell_onnx::ModelProto;
using framewell_onnx::NodeProto;
using framewell_onnx::TensorProto;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

class Mutator {
 public:
  Mutator(ModelProto& model, unsigned seed)
      : model_(model), graph_(*model.mutable_graph()), random_(seed) {}

  void run() {
    constexpr std::array changes{
        &Mutator::swap_operator,    &Mutator::rewire,           &Mutator::insert_node,
        &Mutator::change_attribute, &Mutator::change_attribute, &Mutator::add_attribute,
        &Mutator::change_values,    &Mutator::change_values,    &Mutator::give_constant,
        &Mutator::change_weights,   &Mutator::change_input,     &Mutator::change_input,
        &Mutator::end_early,        &Mutator::change_arity,     &Mutator::change_opset};
    if (graph_.node().empty()) graph_.add_node();
    for (int left = 1 + below(2) * below(4); left > 0; --left) (this->*any(changes))();
  }

 private:
  int below(std::size_t count) { return static_cast<int>(random_() % count); }

  template <typename List>
  typename List::value_type any(const List& list) {
    return *std::next(list.begin(), below(list.size()));
  }

  NodeProto& any_node() { return *graph_.mutable_node(below(graph_.node_size())); }
  int any_type() { return below(3) == 0 ? below(26) : any(std::array{1, 1, 10, 7, 6, 2, 9, 11}); }

  std::int64_t any_integer() {
    constexpr auto edges = std::to_array<std::int64_t>(
        {255, 4096, 65536, 1 << 24, INT32_MAX, 1LL << 31, 1LL << 32, 1LL << 62, INT64_MAX});
    if (below(6) > 0) return below(14) - 4;
    return below(2) == 0 ? any(edges) : -any(edges) - below(2);
  }

  float any_float() {
    constexpr std::array edges{0.0F, 0.5F, 1e-30F, 1e9F, 1e19F, 3e38F, infinity, not_a_number};
    if (below(2) == 0) return static_cast<float>(below(40) - 8) / 8;
    return below(4) == 0 ? -any(edges) : any(edges);
  }

  std::string any_name() {
    if (below(4) == 0 && !graph_.input().empty()) return any(graph_.input()).name();
    if (below(3) == 0 && !graph_.initializer().empty()) return any(graph_.initializer()).name();
    const NodeProto& node = any_node();
    return node.output().empty() || below(20) == 0 ? "" : any(node.output());
  }

  std::string new_name() { return "n" + std::to_string(below(1 << 20)); }

  template <typename List, typename Make>
  void change_list(List& list, Make make) {
    const int change = list.empty() ? 0 : below(6);
    if (change == 0) return list.Add(make());
    if (change == 1) return list.RemoveLast();
    const int place = below(list.size());
    list[place] = make();
  }

  void change_integers(google::protobuf::RepeatedField<std::int64_t>& list) {
    change_list(list, [this] { return any_integer(); });
  }

  void swap_operator() { any_node().set_op_type(any(graph::all_operators()).first); }
  void change_opset() { model_.add_opset_import()->set_version(5 + below(22)); }

  void rewire() {
    change_list(*any_node().mutable_input(), [this] { return any_name(); });
  }

  void change_arity() {
    change_list(*any_node().mutable_output(), [this] { return new_name(); });
  }

  /// A copy of some node, perhaps as another operator, before another's input.
  void insert_node() {
    NodeProto added = any_node();
    NodeProto& reader = any_node();
    if (added.input().empty() || added.output().empty() || reader.input().empty()) return;
    if (below(2) == 0) added.set_op_type(any(graph::all_operators()).first);
    for (std::string& name : *added.mutable_output()) name = new_name();
    std::string& wire = *reader.mutable_input(below(reader.input_size()));
    added.set_input(0, wire);
    wire = added.output(0);
    *graph_.add_node() = std::move(added);
  }

  /// Keeps one node and what leads to it, so that what follows cannot refuse what it gives.
  void end_early() {
    const std::string name = any_name();
    graph_.clear_output();
    auto& output = *graph_.add_output();
    output.set_name(name);
    output.mutable_type()->mutable_tensor_type()->set_elem_type(any_type());
    std::set<std::string> read{name};
    for (int index = graph_.node_size(); index-- > 0 && graph_.node_size() > 1;) {
      const NodeProto& node = graph_.node(index);
      if (std::ranges::any_of(node.output(), [&](auto& made) { return read.contains(made); })) {
        read.insert(node.input().begin(), node.input().end());
      } else {
        graph_.mutable_node()->DeleteSubrange(index, 1);
      }
    }
    for (int index = graph_.initializer_size(); index-- > 0;) {
      if (read.contains(graph_.initializer(index).name())) continue;
      graph_.mutable_initializer()->DeleteSubrange(index, 1);
    }
  }

  void change(AttributeProto& attribute) {
    constexpr std::array words{"SAME_UPPER", "SAME_LOWER",    "VALID",      "linear", "cubic",
                               "reflect",    "edge",          "wrap",       "ceil",   "tanh",
                               "CRD",        "align_corners", "asymmetric", "ij,jk",  ""};
    switch (attribute.type()) {
      case AttributeProto::INTS:
        return change_integers(*attribute.mutable_ints());
      case AttributeProto::FLOAT:
        return attribute.set_f(any_float());
      case AttributeProto::FLOATS:
        return change_list(*attribute.mutable_floats(), [this] { return any_float(); });
      case AttributeProto::STRING:
        return attribute.set_s(any(words));
      case AttributeProto::TENSOR:
        return fill(*attribute.mutable_t());
      default:
        return attribute.set_i(any_integer());
    }
  }

  void change_attribute() {
    auto& attributes = *any_node().mutable_attribute();
    if (attributes.empty()) return add_attribute();
    const int place = below(attributes.size());
    if (below(8) == 0) return attributes.DeleteSubrange(place, 1);
    change(attributes[place]);
  }

  void add_attribute() {
    constexpr auto kinds = std::to_array<std::pair<const char*, AttributeProto::AttributeType>>(
        {{"axis", AttributeProto::INT},
         {"axes", AttributeProto::INTS},
         {"keepdims", AttributeProto::INT},
         {"ceil_mode", AttributeProto::INT},
         {"group", AttributeProto::INT},
         {"num_outputs", AttributeProto::INT},
         {"allowzero", AttributeProto::INT},
         {"blocksize", AttributeProto::INT},
         {"batch_dims", AttributeProto::INT},
         {"antialias", AttributeProto::INT},
         {"output_padding", AttributeProto::INTS},
         {"to", AttributeProto::INT},
         {"pads", AttributeProto::INTS},
         {"dilations", AttributeProto::INTS},
         {"output_shape", AttributeProto::INTS},
         {"auto_pad", AttributeProto::STRING},
         {"mode", AttributeProto::STRING},
         {"value", AttributeProto::TENSOR}});
    const auto [name, type] = any(kinds);
    AttributeProto& attribute = *any_node().add_attribute();
    attribute.set_name(name);
    attribute.set_type(type);
    for (int left = 1 + below(4); left > 0; --left) change(attribute);
  }

  /// With a few values that fit a new shape and type.
  void fill(TensorProto& tensor) {
    const std::string name = tensor.name();
    tensor.Clear();
    tensor.set_name(name);
    int count = 1;
    for (int rank = any(std::array{0, 1, 1, 1, 2, 4}); rank > 0; --rank) {
      tensor.add_dims(below(tensor.dims().empty() ? 9 : 4));
      count *= static_cast<int>(*tensor.dims().rbegin());
    }
    tensor.set_data_type(below(2) == 0 ? TensorProto::INT64 : any_type());
    for (; count > 0; --count) {
      if (tensor.data_type() == TensorProto::FLOAT) {
        tensor.add_float_data(any_float());
      } else if (tensor.data_type() == TensorProto::INT64) {
        tensor.add_int64_data(any_integer());
      } else {
        tensor.add_int32_data(static_cast<std::int32_t>(any_integer()));
      }
    }
  }

  void give_constant() {
    TensorProto& tensor = *graph_.add_initializer();
    tensor.set_name(new_name());
    fill(tensor);
    change_list(*any_node().mutable_input(), [&] { return tensor.name(); });
  }

  template <typename Element>
  void overwrite_one(std::string& bytes, Element value) {
    if (bytes.size() < sizeof(value)) return;
    std::memcpy(&bytes[below(bytes.size() / sizeof(value)) * sizeof(value)], &value, sizeof(value));
  }

  void change_values() {
    if (graph_.initializer().empty()) return;
    TensorProto& tensor = *graph_.mutable_initializer(below(graph_.initializer_size()));
    if (!tensor.has_raw_data()) return fill(tensor);
    std::string& bytes = *tensor.mutable_raw_data();
    if (tensor.data_type() == TensorProto::FLOAT) return overwrite_one(bytes, any_float());
    overwrite_one(bytes, any_integer());
  }

  void change_weights() {
    if (graph_.initializer().empty()) return;
    TensorProto& tensor = *graph_.mutable_initializer(below(graph_.initializer_size()));
    const int change = below(5);
    if (change == 0) return tensor.set_data_type(any_type());
    if (change == 1) return change_integers(*tensor.mutable_dims());
    if (change == 2)
      return std::shuffle(tensor.mutable_dims()->begin(), tensor.mutable_dims()->end(), random_);
    if (change == 3) return fill(tensor);
    tensor.clear_raw_data();
    tensor.set_data_location(TensorProto::EXTERNAL);
    for (const std::string key : {"location", below(2) == 0 ? "offset" : "length"}) {
      auto& entry = *tensor.add_external_data();
      entry.set_key(key);
      entry.set_value(key == "location" ? "weights" : std::to_string(any_integer()));
    }
  }

  void change_input() {
    if (graph_.input().empty()) return;
    auto& tensor =
        *graph_.mutable_input(below(graph_.input_size()))->mutable_type()->mutable_tensor_type();
    if (below(4) == 0) return tensor.set_elem_type(any_type());
    change_list(*tensor.mutable_shape()->mutable_dim(), [this] {
      framewell_onnx::TensorShapeProto::Dimension side;
      side.set_dim_value(any_integer());
      return side;
    });
  }

  ModelProto& model_;
  GraphProto& graph_;
  std::mt19937 random_;
};

}  // namespace

std::optional<std::string> mutate(std::string_view bytes, unsigned seed) {
  ModelProto model;
  if (!model.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return std::nullopt;
  Mutator(model, seed).run();
  return model.SerializeAsString();
}

}  // namespace framewell::fuzz
