#include <onnx-ml.pb.h>

#include <algorithm>

#include "graph/cases.hpp"
#include "graph/export.hpp"
#include "graph/lower.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

/// From the file to the finished program, as a load goes.
class Malformed : public testing::Test {
 protected:
  void load(const std::string& bytes) const {
    const graph::Graph model = graph::import_onnx(folder.write("m.onnx", bytes));
    graph::Program program = lower(model, input_shapes(model), Precision::float16);
    optimize(program);
  }

  testing::AssertionResult refused(const graph::Graph& model, std::string_view text,
                                   ErrorCode code = ErrorCode::invalid_model) const {
    return fails(code, text, [&] { load(export_onnx(model)); });
  }

  /// One node between an input "x" and the output.
  static graph::Graph one(const std::string& op, const Shape& x,
                          const std::vector<Shape>& weights = {},
                          const ModelBuilder::Attributes& attributes = {}) {
    ModelBuilder m;
    std::vector<std::string> inputs{m.input("x", x)};
    for (const Shape& shape : weights) inputs.push_back(m.weights(shape));
    m.output("y", m.node(op, inputs, attributes));
    return m.graph();
  }

  TempFolder folder;
};

TEST_F(Malformed, Wiring) {
  const graph::Graph sound = one("Relu", {2});
  graph::Graph model = sound;
  model.nodes[0].inputs = model.nodes[0].outputs;
  EXPECT_TRUE(refused(model, "cycle at or before 'Relu_v0'"));
  model.nodes[0].inputs = {};
  EXPECT_TRUE(refused(model, "Relu 'Relu_v0'"));
  model.nodes[0].inputs = {""};
  EXPECT_TRUE(refused(model, "Relu 'Relu_v0'"));
  model = sound;
  model.outputs[0].name = "absent";
  EXPECT_TRUE(refused(model, "nothing defines 'absent'"));
  model = sound;
  model.inputs.push_back(model.inputs[0]);
  EXPECT_TRUE(refused(model, "'x' is defined twice"));
}

TEST_F(Malformed, ShapesAndAttributes) {
  const Shape image{1, 4, 5, 5};
  const std::int64_t zero = 0;
  EXPECT_TRUE(refused(one("MatMul", {2, 3}, {{4, 5}}), "cannot multiply [2,3] by [4,5]"));
  EXPECT_TRUE(refused(one("Concat", {2, 3}, {{4, 5}}, {{"axis", zero}}), "[4,5]"));
  EXPECT_TRUE(refused(one("Softmax", image, {}, {{"axis", zero + 7}}), "axis 7"));
  EXPECT_TRUE(refused(one("Softmax", image, {}, {{"axis", "last"}}), "'axis' has the wrong type"));
  EXPECT_TRUE(refused(one("Transpose", image, {}, {{"perm", Shape{0, 1, 1, 3}}}), "Transpose"));
  EXPECT_TRUE(refused(one("Conv", image, {{4, 4, 7, 7}}), "the input is too small"));
  EXPECT_TRUE(refused(one("Conv", image, {{4, 4, 1, 1}, {3}}), "3 values for 4 channels"));
  EXPECT_TRUE(refused(one("Conv", image, {{4, 4, 1, 1}}, {{"strides", Shape{0, 1}}}), "stride"));
  EXPECT_TRUE(refused(one("Conv", image, {{4, 4, 1, 1}}, {{"group", zero}}), "group"));
}

TEST_F(Malformed, HugeSizes) {
  const auto too_large = [&](const graph::Graph& model, std::string_view text) {
    return refused(model, text, ErrorCode::limit_exceeded);
  };
  EXPECT_TRUE(too_large(one("Relu", {1 << 20, 1 << 20}), "past the limit"));
  EXPECT_TRUE(too_large(one("Relu", {1LL << 40, 1LL << 40}), "too many elements"));
  EXPECT_TRUE(too_large(one("Relu", Shape(9, 1)), "has 9 axes"));
  EXPECT_TRUE(too_large(one("MatMul", {1 << 20, 1}, {{1, 1 << 14}}), "past the limit"));
}

TEST_F(Malformed, GraphsNestedTooDeepToWalk) {
  framewell_onnx::ModelProto model;
  ASSERT_TRUE(model.ParseFromString(export_onnx(one("Relu", {2}))));
  framewell_onnx::GraphProto* body = model.mutable_graph();
  for (int depth = 0; depth < 200; ++depth) body = body->add_node()->add_attribute()->mutable_g();
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "damaged", [&] { load(model.SerializeAsString()); }));
}

TEST_F(Malformed, ALongChainInTheWrongOrderIsNoneOfThese) {
  ModelBuilder m;
  std::string x = m.input("x", {2});
  for (int node = 0; node < 5000; ++node) x = m.node(node % 2 == 0 ? "Neg" : "Tanh", {x});
  m.output("y", x);
  graph::Graph model = m.graph();
  std::ranges::reverse(model.nodes);
  EXPECT_NO_THROW(load(export_onnx(model)));
}

}  // namespace
}  // namespace framewell::test
