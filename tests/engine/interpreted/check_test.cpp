#include <algorithm>
#include <cmath>

#include "core/elements.hpp"
#include "engine/check/check_model.hpp"
#include "engine/check/difference.hpp"
#include "engine/interpreted/interpreted_gpu.hpp"
#include "graph/random_network.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Check : public testing::Test {
 protected:
  CheckReport check() {
    return check_model(m.save(folder.path() / "model.onnx"), options, gpu->hardware(), {});
  }

  /// Of a model that has to disagree.
  DifferingLayer blamed() {
    const CheckReport report = check();
    EXPECT_FALSE(report.agrees);
    return report.first_difference.value_or(DifferingLayer{});
  }

  std::string node_of(const std::string& value) const {
    const auto& nodes = m.graph().nodes;
    return std::ranges::find(nodes, std::vector{value}, &graph::Node::outputs)->name;
  }

  /// Gives a convolution wrong weights, if its epilogue has at least so many terms.
  void spoil(const std::string& node, float gain = 1.5F, std::size_t terms = 0) {
    gpu->spoil = [=, others = gpu->spoil](graph::Step& step) {
      others(step);
      auto* conv = std::get_if<graph::Conv>(&step.work);
      if (conv == nullptr || step.name != node || conv->epilogue.terms.size() < terms) return;
      for (float& scale : conv->scale) scale *= gain;
    };
  }

  /// Returns the convolutions' nodes.
  std::vector<std::string> chain(int layers) {
    std::vector<std::string> nodes;
    for (int layer = 0; layer < layers; ++layer) {
      x = m.conv(x, 8, 8, 3);
      nodes.push_back(node_of(x));
      x = m.node("LeakyRelu", {x}, {{"alpha", 0.5F}});
    }
    return nodes;
  }

  TempFolder folder;
  std::shared_ptr<InterpretedGpu> gpu = std::make_shared<InterpretedGpu>();
  CheckOptions options{.model = {.cache = false}};
  ModelBuilder m;
  std::string x = m.input("x", {1, 8, 6, 5});
};

TEST_F(Check, PassesASoundModelWithOneCompilation) {
  chain(3);
  m.output("y", x);
  const CheckReport report = check();
  EXPECT_TRUE(report.agrees);
  EXPECT_FALSE(report.first_difference);
  ASSERT_EQ(report.outputs.size(), 1);
  EXPECT_THAT(report.outputs[0].error, testing::AllOf(testing::Gt(1e-5), testing::Lt(3e-3)));
  EXPECT_EQ(gpu->compilations, 1);
  options.model.precision = Precision::float32;
  EXPECT_LT(check().outputs.at(0).error, 1e-5);
}

TEST_F(Check, NamesWhicheverLayerIsWrong) {
  const std::vector<std::string> nodes = chain(6);
  m.output("y", x);
  for (const std::string& node : nodes) {
    gpu = std::make_shared<InterpretedGpu>();
    spoil(node);
    const DifferingLayer layer = blamed();
    EXPECT_EQ(layer.name, node);
    EXPECT_EQ(layer.op, "Conv");
    EXPECT_THAT(layer.together_with, IsEmpty());
    EXPECT_GT(layer.error, 0.1);
    EXPECT_LE(gpu->compilations, 10);
  }
}

TEST_F(Check, NamesTheFirstOfTwoWrongLayers) {
  const std::vector<std::string> nodes = chain(6);
  m.output("y", x);
  spoil(nodes[1]);
  spoil(nodes[4], 3);
  EXPECT_EQ(blamed().name, nodes[1]);
}

TEST_F(Check, FindsAFaultThatShowsOnlyWhenLayersAreFused) {
  chain(2);
  const std::string sum = m.conv(x, 8, 8, 1);
  const std::string aside = m.conv(x, 8, 8, 3);
  const std::string rectified = m.node("Relu", {sum});
  const std::string next = x = m.conv(rectified, 8, 8, 1);
  chain(2);
  m.output("y", m.node("Add", {x, aside}));
  spoil(node_of(sum), -1, 4);
  DifferingLayer layer = blamed();
  layer.together_with.push_back(layer.name);
  // An output is float32, so the ReLU fuses only once another convolution reads it.
  EXPECT_THAT(layer.together_with, ElementsAre(node_of(sum), node_of(rectified), node_of(next)));
}

TEST_F(Check, IsNotMisledByATensorOfNothingButRounding) {
  const std::string sum = m.conv(x, 8, 8, 3);
  const std::string third = m.node("Div", {sum, m.scalar(3)});
  const std::string same = m.node(
      "Conv", {third, m.constant(tensor_of(DataType::float32, {8, 1, 1, 1}, std::vector(8, 3.0F)))},
      {{"group", std::int64_t{8}}});
  const std::string rest = m.node("Mul", {m.node("Sub", {sum, same}), m.scalar(8)});
  x = m.node("Add", {sum, rest});
  const std::vector<std::string> nodes = chain(3);
  m.output("y", x);
  spoil(nodes[1]);
  EXPECT_EQ(blamed().name, nodes[1]);
}

TEST_F(Check, KeepsShapesThatTheModelComputesKnown) {
  const std::string sides = m.node("Shape", {m.conv(x, 8, 8, 1)});
  chain(1);
  x = m.node("Flatten", {x});
  x = m.node("Reshape", {m.node("Tanh", {x}), sides});
  const std::vector<std::string> nodes = chain(2);
  m.output("y", m.node("Reshape", {m.node("Flatten", {x}), sides}));
  spoil(nodes[0]);
  EXPECT_EQ(blamed().name, nodes[0]);
}

TEST_F(Check, ShowsRoundingThatBuildsUpAsManyLayers) {
  for (int layer = 0; layer < 40; ++layer) {
    x = m.node("Add", {x, m.node("Mul", {m.conv(x, 8, 8, 1), m.scalar(0.05F)})});
  }
  m.output("y", x);
  options.tolerance = check().outputs.at(0).error * 0.95;
  const DifferingLayer layer = blamed();
  EXPECT_GT(layer.together_with.size(), 12);
  EXPECT_LT(layer.error, 1e-2);
}

TEST_F(Check, FindsAWrongConvolutionInRandomNetworks) {
  int found = 0;
  for (const unsigned seed : test_seeds(8)) {
    m = random_network(seed);
    std::vector<std::string> convolutions;
    for (const graph::Node& node : m.graph().nodes) {
      if (node.op == "Conv") convolutions.push_back(node.name);
    }
    if (convolutions.empty()) continue;
    const std::string wrong = convolutions[seed % convolutions.size()];
    gpu = std::make_shared<InterpretedGpu>();
    spoil(wrong, -2);
    const TensorInfo& input = m.graph().inputs[0];
    options.inputs = {{input.name, random_tensor(input.shape, seed)}};
    const CheckReport report = check();
    if (report.agrees) continue;  // It is on a dead branch.
    ++found;
    EXPECT_EQ(report.first_difference.value_or(DifferingLayer{}).name, wrong) << "seed " << seed;
  }
  EXPECT_GE(found, 4);
}

TEST_F(Check, ReportsLayersThatOverflowFloat16) {
  const std::string large = m.conv(m.node("Mul", {x, m.scalar(1e6F)}), 8, 8, 1);
  x = m.node("Mul", {large, m.scalar(1e-6F)});
  const std::vector<std::string> nodes = chain(2);
  m.output("y", x);
  const CheckReport report = check();
  EXPECT_TRUE(report.agrees);
  EXPECT_THAT(report.float32_layers, testing::Contains(node_of(large)));
  spoil(nodes[1]);
  EXPECT_EQ(blamed().name, nodes[1]);
}

TEST_F(Check, PreparesAPictureForEveryRowOfAFixedBatch) {
  m = ModelBuilder();
  const std::string pixels =
      m.node("Cast", {m.input("x", {2, 3, 4, 4}, DataType::uint8)}, {{"to", std::int64_t{1}}});
  const std::string sum = m.conv(pixels, 3, 8, 1);
  m.output("y", sum);
  options.model.head = Head::raw;
  const auto difference_at = [&](std::uint8_t level) {
    const auto solid = std::make_shared<std::vector<std::uint8_t>>(8 * 8 * 3, level);
    options.frame = Frame({.width = 8, .height = 8, .planes = {{{solid->data()}}}}, solid);
    return check().outputs.at(0).largest_difference;
  };
  spoil(node_of(sum));
  const double dark = difference_at(50);
  EXPECT_NEAR(difference_at(200) / dark, 4, 0.1);
}

TEST_F(Check, RefusesWhatItCannotCheck) {
  const auto refused = [&](std::string_view text) {
    return fails(ErrorCode::invalid_argument, text, [&] { check(); });
  };
  m.output("y", m.node("Add", {x, m.input("open", {1, 8, 6, -1})}));
  EXPECT_TRUE(refused("--shape"));
  options.inputs = {{"open", random_tensor({1, 8, 6, 5}, 0, 0, 9, DataType::int32)}};
  EXPECT_TRUE(refused("int32"));
  options.tolerance = std::nan("");
  EXPECT_TRUE(refused("tolerance"));
  options.tolerance.reset();
  options.inputs = {{"open", random_tensor({1, 8, 6, 5}, 0)}};
  EXPECT_TRUE(check().agrees);
  m.output("z", m.node("Levitate", {x}));
  EXPECT_TRUE(fails(ErrorCode::unsupported, "Levitate", [&] { check(); }));
}

std::vector<OutputDifference> errors_of(const std::vector<float>& got,
                                        const std::vector<float>& wanted,
                                        const HeadSpec& head = {}) {
  const auto named = [](const std::vector<float>& values) {
    return NamedTensors{{"y", tensor_of(DataType::float32, {std::ssize(values)}, values)}};
  };
  return compare_outputs(std::vector<TensorInfo>{{"y"}}, named(got), named(wanted), head);
}

TEST(Difference, IsRelativeExceptNearZero) {
  EXPECT_NEAR(errors_of({3, 4.5}, {3, 4})[0].error, 0.1, 1e-9);
  const OutputDifference tiny = errors_of({2e-7F}, {1e-7F})[0];
  EXPECT_TRUE(tiny.near_zero);
  EXPECT_NEAR(tiny.error, 1e-4, 1e-9);
  EXPECT_GT(errors_of({1}, {0})[0].error, 1);
}

TEST(Difference, IsInfiniteUnlessBothSidesAreUndefinedAlike) {
  EXPECT_EQ(errors_of({NAN, -INFINITY, 1}, {NAN, -INFINITY, 1})[0].error, 0);
  EXPECT_EQ(errors_of({NAN, 1}, {1, 1})[0].error, INFINITY);
  EXPECT_EQ(errors_of({1, 1}, {INFINITY, 1})[0].error, INFINITY);
  EXPECT_EQ(errors_of({1, 1}, {1})[0].error, INFINITY);
}

TEST(Difference, KeepsADetectorsBoxesFromDrowningItsScores) {
  const HeadSpec head{.kind = Head::yolov8, .cells = 1, .boxes = {.frame_stride = 5}};
  const auto errors = errors_of({600, 400, 90, 90, 0.25}, {600, 400, 90, 90, 0.5}, head);
  ASSERT_EQ(errors.size(), 2);
  EXPECT_EQ(errors[0].part + errors[1].part, "boxesscores");
  EXPECT_EQ(errors[0].error, 0);
  EXPECT_EQ(errors[1].error, 0.5);
}

}  // namespace
}  // namespace framewell::test
