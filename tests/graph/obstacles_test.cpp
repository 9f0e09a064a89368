#include "graph/obstacles.hpp"

#include "graph/lower.hpp"
#include "support/model_builder.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

std::vector<std::string> obstacles_of(const ModelBuilder& m) {
  std::vector<std::string> lines;
  for (const graph::Obstacle& each : find_obstacles(m.graph(), {m.graph().inputs[0].shape})) {
    lines.push_back(each.node + ": " + each.reason);
  }
  return lines;
}

TEST(Obstacles, AreAllNamedAtOnce) {
  ModelBuilder m;
  const auto x = m.input("x", {-1, 3, -1, -1});
  const auto unknown = m.node("Relu", {m.node("Det", {m.node("Det", {x})})});
  m.output("a", m.node("Cast", {m.node("Resize", {unknown}, {{"mode", "lanczos"}})}, {{"to", 16}}));
  m.output("b", m.node("MaxPool", {x}, {{"kernel_shape", Shape{2, 2}}}, 2)[1]);
  m.output("c", m.node("Reshape", {x, m.node("Cast", {x}, {{"to", 7}})}));
  // That it cannot take a made-up side is no obstacle.
  m.output("d", m.node("Reshape", {x, m.integers({7})}));
  EXPECT_THAT(obstacles_of(m), testing::ElementsAre("Det_v0: the operator is not implemented",
                                                    "Det_v1: the operator is not implemented",
                                                    "Resize_v3: its mode is 'lanczos'",
                                                    "Cast_v4: it makes ONNX's type 16",
                                                    "MaxPool_v5: its output 2 is read",
                                                    "Reshape_v8: its shape must be constant"));
}

TEST(Obstacles, InABranchCountOnlyIfItIsTaken) {
  const auto branching = [](const std::string& comparison) {
    ModelBuilder m;
    const auto x = m.input("x", {2, 2});
    const auto of = [&](const std::string& op) {
      return graph::Graph{.opset = 17, .outputs = {{op}}, .nodes = {{op, op, {x}, {op}}}};
    };
    const auto condition = m.node(comparison, {m.node("Size", {x}), m.integers({3})});
    m.output("y", m.branch(condition, of("Det"), of("Relu")));
    const TempFolder folder;
    return find_obstacles(graph::import_onnx(m.save(folder.path() / "m.onnx")), {{2, 2}});
  };
  EXPECT_TRUE(branching("Less").empty());
  EXPECT_EQ(branching("Greater").at(0).reason, "its then_branch needs the operator Det");
}

TEST(Obstacles, IncludeWorkThatGrowsWithoutBound) {
  ModelBuilder m;
  const auto x = m.input("x", {1 << 20, 1, 1});
  m.output("a", m.node("ScatterElements", {x, m.node("Cast", {x}, {{"to", 7}}), x}));
  m.output("b", m.node("GRU", {x, m.weights({1, 3, 1}), m.weights({1, 3, 1})}));
  EXPECT_THAT(obstacles_of(m), testing::ElementsAre(testing::HasSubstr("it would search"),
                                                    testing::HasSubstr("steps, not 1 to 1024")));
}

TEST(Lowering, RefusesANumberThatNoIntegerHolds) {
  ModelBuilder m;
  m.output("y", m.node("IsInf", {m.input("x", {2}, DataType::int64)}));
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "inf is no value for int64",
                    [&] { lower(m.graph(), {{2}}, Precision::float32); }));
}

}  // namespace
}  // namespace framewell::test
