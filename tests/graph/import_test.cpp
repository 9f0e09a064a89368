#include <onnx-ml.pb.h>

#include "core/elements.hpp"
#include "core/os.hpp"
#include "graph/import.hpp"
#include "support/model_builder.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

using framewell_onnx::ModelProto;
using framewell_onnx::TensorProto;
using testing::ElementsAre;

/// y = relu(x + weights), as a message that each test then spoils.
class Import : public testing::Test {
 protected:
  Import() {
    ModelBuilder m;
    const auto weights = m.constant(tensor_of<float>(DataType::float32, {2}, {1, 2}));
    m.output("y", m.node("Relu", {m.node("Add", {m.input("x", {-1, 2}), weights})}));
    bytes = os::read_file(m.save(folder.path() / "clean.onnx"), 1 << 20, ErrorCode::io);
    model.ParseFromString(bytes);
  }

  graph::Graph import() {
    return graph::import_onnx(folder.write("models/m.onnx", model.SerializeAsString()));
  }

  testing::AssertionResult refused(std::string_view text) {
    return fails(ErrorCode::invalid_model, text, [&] { import(); });
  }

  TensorProto& weights() { return *model.mutable_graph()->mutable_initializer(0); }

  static void move_out(TensorProto& tensor, const std::string& location,
                       const std::string& offset = "0") {
    tensor.clear_raw_data();
    tensor.clear_external_data();
    tensor.set_data_location(TensorProto::EXTERNAL);
    for (const auto& [key, value] :
         {std::pair{"location", location}, std::pair{"offset", offset}}) {
      auto& entry = *tensor.add_external_data();
      entry.set_key(key);
      entry.set_value(value);
    }
  }

  /// Of the input `a` and the output `b`, with one node that calls `op`.
  framewell_onnx::NodeProto& define(const std::string& name, const std::string& op) {
    auto& function = *model.add_functions();
    function.set_name(name);
    function.add_input("a");
    function.add_output("b");
    auto& node = *function.add_node();
    node.set_op_type(op);
    node.add_input("a");
    node.add_output("b");
    return node;
  }

  TempFolder folder;
  std::string bytes;
  ModelProto model;
};

TEST_F(Import, ReadsShapesAndWeights) {
  const graph::Graph graph = import();
  EXPECT_EQ(graph.opset, 17);
  EXPECT_THAT(graph.inputs.at(0).shape, ElementsAre(-1, 2));
  EXPECT_THAT(graph.constants.at("v0").floats(), ElementsAre(1, 2));
}

TEST_F(Import, ReadsWeightsFromTypedFields) {
  weights().clear_raw_data();
  weights().set_data_type(TensorProto::FLOAT16);
  weights().add_int32_data(0x3C00);
  EXPECT_TRUE(refused("does not fill its shape"));
  weights().add_int32_data(0xC100);
  EXPECT_THAT(elements_of<float>(import().constants.at("v0")), ElementsAre(1, -2.5));
}

TEST_F(Import, ANodeWithATensorThatItCannotHoldBecomesAnotherOperator) {
  model.mutable_graph()->mutable_node(0)->add_attribute()->mutable_t()->set_data_type(
      TensorProto::BFLOAT16);
  EXPECT_EQ(import().nodes.at(0).op, "Add(type 16)");
}

TEST_F(Import, RefusesAnInputWithNoRank) {
  model.mutable_graph()->mutable_input(0)->mutable_type()->mutable_tensor_type()->clear_shape();
  EXPECT_TRUE(refused("'x' declares no rank"));
}

TEST_F(Import, OrdersNodes) {
  model.mutable_graph()->mutable_node()->SwapElements(0, 2);
  const graph::Graph graph = import();
  EXPECT_EQ(graph.nodes.at(0).op + graph.nodes.at(1).op, "AddRelu");
}

TEST_F(Import, InlinesTheModelsFunctionsWithTheirAttributes) {
  const auto refer = [](framewell_onnx::NodeProto& node, const char* name, const char* to) {
    node.add_attribute()->set_name(name);
    node.mutable_attribute()->rbegin()->set_ref_attr_name(to);
  };
  refer(define("Outer", "Inner"), "slope", "steepness");
  auto& inner = define("Inner", "HardSigmoid");
  refer(inner, "alpha", "slope");
  refer(inner, "beta", "absent");
  auto& call = *model.mutable_graph()->mutable_node(1);
  call.set_op_type("Outer");
  auto& steepness = *call.add_attribute();
  steepness.set_name("steepness");
  steepness.set_type(framewell_onnx::AttributeProto::FLOAT);
  steepness.set_f(3);

  const graph::Node node = import().nodes.at(1);
  EXPECT_EQ(node.op, "HardSigmoid");
  EXPECT_THAT(node.inputs, ElementsAre(call.input(0)));
  EXPECT_THAT(node.outputs, ElementsAre(call.output(0)));
  EXPECT_EQ(node.get("alpha", 0.0F), 3);
  EXPECT_EQ(node.attributes.size(), 1);
}

TEST_F(Import, RefusesFunctionsThatNeverEnd) {
  define("Relu", "Relu");
  EXPECT_TRUE(refused("the function 'Relu' recurses"));
  model.clear_functions();
  for (std::string name = "Relu"; name.size() < 50; name += '+') {
    const auto twice = define(name, name + '+');
    *model.mutable_functions()->rbegin()->add_node() = twice;
  }
  EXPECT_TRUE(fails(ErrorCode::limit_exceeded, "too many nodes", [&] { import(); }));
}

TEST_F(Import, RefusesBrokenGraphs) {
  auto& add = *model.mutable_graph()->mutable_node(0);
  add.set_input(0, "y");
  EXPECT_TRUE(refused("cycle"));
  add.set_input(0, "absent");
  EXPECT_TRUE(refused("nothing defines 'absent'"));
  add.set_output(0, "x");
  EXPECT_TRUE(refused("'x' is defined twice"));
}

TEST_F(Import, RefusesWeightsOfTheWrongSizeBeforeAllocating) {
  weights().set_dims(0, 1 << 28);
  EXPECT_TRUE(refused("does not fill its shape"));
  weights().set_dims(0, -2);
  EXPECT_TRUE(refused("negative side"));
  weights().set_dims(0, 1LL << 40);
  EXPECT_TRUE(fails(ErrorCode::limit_exceeded, "past the limit", [&] { import(); }));
}

TEST_F(Import, RefusesMissingForeignAndCutOffFiles) {
  const auto reading = [](const std::filesystem::path& path) {
    return [path] { graph::import_onnx(path); };
  };
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "No such file", reading(folder.path() / "absent")));
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "directory", reading(folder.path())));
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "not an ONNX", reading(folder.write("a", ""))));
  EXPECT_TRUE(
      fails(ErrorCode::invalid_model, "not an ONNX", reading(folder.write("a", "PK\3\4zip"))));
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "git lfs pull",
                    reading(folder.write("a", "version https://git-lfs"))));
  for (std::size_t size = 2; size < bytes.size(); ++size) {
    EXPECT_TRUE(fails(ErrorCode::invalid_model, "cut off",
                      reading(folder.write("a", bytes.substr(0, size)))))
        << size;
  }
}

TEST_F(Import, ReadsExternalWeightsBesideTheModel) {
  folder.write("models/data/weights", "skip" + weights().raw_data());
  move_out(weights(), "data/weights", "4");
  EXPECT_THAT(import().constants.at("v0").floats(), ElementsAre(1, 2));
  move_out(weights(), "data/weights", "5");
  EXPECT_TRUE(refused("cut off"));
  move_out(weights(), "data/absent");
  EXPECT_TRUE(refused("cannot read the weights file 'data/absent'"));
}

TEST_F(Import, TheFingerprintFollowsTheFileAndItsExternalWeights) {
  const auto fingerprint = [&](const std::string& name) {
    return graph::import_with_fingerprint(folder.write(name, model.SerializeAsString()))
        .fingerprint;
  };
  const std::string first = fingerprint("m.onnx");
  EXPECT_EQ(fingerprint("renamed.onnx"), first);
  weights().mutable_raw_data()->front() ^= 1;
  EXPECT_NE(fingerprint("m.onnx"), first);

  move_out(weights(), "weights");
  folder.write("weights", "12345678");
  const std::string external = fingerprint("m.onnx");
  EXPECT_EQ(fingerprint("m.onnx"), external);
  folder.write("weights", "12345679");
  EXPECT_NE(fingerprint("m.onnx"), external);
}

TEST_F(Import, ReadsAModelAndItsWeightsThroughACachesLinks) {
  const auto snapshot = folder.path() / "snapshot";
  std::filesystem::create_directory(snapshot);
  std::filesystem::create_symlink(folder.write("blobs/1", weights().raw_data()),
                                  snapshot / "weights");
  move_out(weights(), "weights");
  std::filesystem::create_symlink(folder.write("blobs/2", model.SerializeAsString()),
                                  snapshot / "m.onnx");
  EXPECT_THAT(graph::import_onnx(snapshot / "m.onnx").constants.at("v0").floats(),
              ElementsAre(1, 2));
}

TEST_F(Import, RefusesExternalWeightsOutsideItsFolder) {
  const auto outside = folder.write("outside", weights().raw_data());
  std::filesystem::create_directory(folder.path() / "models");
  std::filesystem::create_symlink(outside, folder.path() / "models/link");
  for (const std::string& location :
       {std::string("../outside"), outside.string(), std::string("link")}) {
    move_out(weights(), location);
    EXPECT_TRUE(refused("outside the model's folder")) << location;
  }
}

TEST_F(Import, ChecksExternalWeightsInSubgraphsToo) {
  auto& body = *model.mutable_graph()->mutable_node(0)->add_attribute()->mutable_g();
  move_out(*body.add_initializer(), "../outside");
  EXPECT_TRUE(refused("outside the model's folder"));
}

}  // namespace
}  // namespace framewell::test
