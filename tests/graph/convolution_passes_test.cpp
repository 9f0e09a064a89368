#include "backend/onnxruntime_session.hpp"
#include "graph/cases.hpp"
#include "graph/filter.hpp"
#include "graph/interpreter.hpp"
#include "graph/lower.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

class ConvolutionPasses : public testing::Test {
 protected:
  /// The shape of each filter, once the program has agreed with ONNX Runtime on two items.
  std::vector<Shape> checked_filters(std::int64_t joined_groups = 1) {
    const auto path = m.save(folder.path() / "model.onnx");
    const graph::Graph model = graph::import_onnx(path);
    const std::vector<Shape> shapes = input_shapes(model);
    graph::Program program = lower(model, shapes, Precision::float16);
    optimize(program);
    std::vector<Shape> filters;
    for (graph::Step& step : program.steps) {
      auto* conv = std::get_if<graph::Conv>(&step.work);
      if (conv == nullptr) continue;
      if (conv->groups > 1) join_groups(*conv, joined_groups);
      filters.push_back(filter_shape(step));
    }
    const std::vector inputs{random_inputs(model, shapes, 0), random_inputs(model, shapes, 1)};
    const auto outputs = interpret(program, inputs);
    const onnxruntime::Session reference(path);
    for (std::size_t item = 0; item < inputs.size(); ++item) {
      EXPECT_LE(relative_error(outputs[item][0], reference.run(inputs[item])[0]), 5e-3);
    }
    return filters;
  }

  std::string rectified(const std::string& x, std::int64_t from, std::int64_t to,
                        std::int64_t kernel = 1) {
    return m.node("Relu", {m.conv(x, from, to, kernel)});
  }

  ModelBuilder m;
  TempFolder folder;
};

TEST_F(ConvolutionPasses, AStridedStemReadsWidePixels) {
  struct Stem {
    std::int64_t width, kernel, stride;
    Shape filter;
  };
  for (const Stem& stem : {Stem{12, 3, 2, {8, 8, 3, 2}}, Stem{12, 7, 2, {8, 8, 7, 4}},
                           Stem{12, 6, 2, {8, 8, 6, 4}}, Stem{12, 5, 4, {8, 16, 5, 2}},
                           Stem{11, 3, 2, {8, 4, 3, 3}}, Stem{12, 3, 1, {8, 4, 3, 3}}}) {
    m = ModelBuilder();
    m.output("y", m.conv(m.input("x", {1, 3, 9, stem.width}), 3, 8, stem.kernel, stem.stride));
    EXPECT_EQ(checked_filters(), std::vector<Shape>{stem.filter}) << stem.kernel;
  }
}

TEST_F(ConvolutionPasses, SiblingsBecomeOneEvenWhereOneEndsAConcatenation) {
  const auto x = m.input("x", {2, 16, 5, 4});
  const auto bypass = rectified(x, 16, 8);
  const auto path = rectified(rectified(x, 16, 24), 24, 8, 3);
  m.output("y", m.conv(m.node("Concat", {path, bypass}, {{"axis", 1}}), 16, 8, 1));
  EXPECT_EQ(checked_filters(), (std::vector<Shape>{{32, 16, 1, 1}, {8, 24, 3, 3}, {8, 16, 1, 1}}));
}

TEST_F(ConvolutionPasses, SiblingsWithOtherWindowsOrActivationsStayApart) {
  const auto x = m.input("x", {1, 16, 5, 4});
  std::vector<std::string> ends;
  for (const auto& y :
       {rectified(x, 16, 8), rectified(x, 16, 8, 3), m.node("Sigmoid", {m.conv(x, 16, 8, 1)})}) {
    ends.push_back(m.conv(y, 8, 8, 1));
  }
  m.output("y", m.node("Sum", ends));
  EXPECT_EQ(checked_filters().size(), 6);
}

TEST_F(ConvolutionPasses, JoinedGroupsGiveTheSameResult) {
  m.output("y", m.conv(m.input("x", {1, 24, 5, 4}), 24, 36, 3, 1, 12));
  EXPECT_EQ(checked_filters(4), (std::vector<Shape>{{36, 8, 3, 3}}));
}

}  // namespace
}  // namespace framewell::test
