#include <algorithm>
#include <random>

#include "core/shape.hpp"
#include "graph/describe.hpp"
#include "graph/fusion_cases.hpp"
#include "graph/lower.hpp"
#include "graph/passes/calculation.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

using graph::View;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::Not;
using testing::StartsWith;

/// What each step is, without its shape and name. That the results are right is tested elsewhere.
std::vector<std::string> kinds_in(const std::string& name,
                                  Precision precision = Precision::float16) {
  const auto& cases = fusion_cases();
  const ModelBuilder model =
      std::find_if(cases.begin(), cases.end(), [&](auto& c) { return c.name == name; })->model();
  graph::Program program = lower(model.graph(), input_shapes(model.graph()), precision);
  optimize(program);
  std::vector<std::string> kinds;
  for (const graph::Step& step : program.steps) {
    const std::string line = describe(step);
    kinds.push_back(line.substr(0, line.find(" [")));
  }
  return kinds;
}

TEST(Fusion, ATransformersBlockIsSevenKernels) {
  EXPECT_THAT(
      kinds_in("packed_block"),
      ElementsAre("map", "rows", "matmul from 32 bias", "attention", "matmul from 32 bias residual",
                  "rows", "matmul from 32 bias gelu", "matmul from 64 bias residual", "rows"));
}

TEST(Fusion, Float32KeepsTheExactGeluAndItsProducts) {
  const std::vector<std::string> kinds = kinds_in("packed_block", Precision::float32);
  EXPECT_THAT(kinds, Each(Not(testing::EndsWith("gelu"))));
  EXPECT_THAT(kinds, Not(Contains("attention")));
  EXPECT_THAT(kinds, Contains("matmul from 64 bias residual"));
}

TEST(Fusion, QueriesKeysAndValuesAreOneProduct) {
  EXPECT_THAT(kinds_in("masked_block"), ElementsAre("rows", "matmul from 120 bias", "attention",
                                                    "matmul from 120 bias residual", "rows"));
}

TEST(Fusion, AttentionIsFoundHoweverItIsSpelled) {
  EXPECT_THAT(kinds_in("convolution_attention"), ElementsAre(StartsWith("conv"), "attention"));
  EXPECT_THAT(kinds_in("unusual_attention"), Contains("attention").Times(2));
  EXPECT_THAT(kinds_in("attention_operator"), Contains("attention").Times(3));
  EXPECT_THAT(kinds_in("not_attention"), Not(Contains("attention")));
}

TEST(Fusion, AProductTakesOnlyWhatCublasCanDo) {
  EXPECT_THAT(kinds_in("epilogues"),
              ElementsAre("copy", "matmul from 7 bias relu", "matmul from 13 bias gelu",
                          "matmul from 13 bias residual relu", "matmul from 13 bias gelu",
                          "matmul from 1 bias residual", "matmul from 13 bias"));
  EXPECT_THAT(kinds_in("not_epilogues"), Contains("map").Times(7));
}

TEST(Fusion, SiblingsMergeAtAnyWidthUnlessTheirCurvesDiffer) {
  EXPECT_THAT(kinds_in("odd_widths"), Contains(StartsWith("matmul")).Times(3));
}

TEST(Fusion, SiblingsDoNotMergePastTheLimitOnATensor) {
  ModelBuilder m;
  const auto x = m.input("x", {1, 8, 4096, 4096});
  const auto rows = m.input("rows", {1 << 24, 8});
  for (const std::string name : {"a", "b", "c"}) {
    m.output(name + "1", m.node("ReduceMax", {m.conv(x, 8, 32, 1)}));
    m.output(name + "2", m.node("ReduceMax", {m.node("MatMul", {rows, m.weights({8, 32})})}));
  }
  graph::Program program = lower(m.graph(), input_shapes(m.graph()), Precision::float16);
  optimize(program);
  for (const graph::Step& step : program.steps) {
    EXPECT_LE(program.buffer(step.output).elements, std::int64_t{1} << 30) << describe(step);
  }
}

TEST(Fusion, ADetectorsTailReadsEachScaleOnce) {
  std::vector<std::string> kinds = kinds_in("box_softmax");
  std::erase(kinds, "conv 1x1 from 8");
  EXPECT_THAT(kinds, Contains("rows").Times(6));
  EXPECT_THAT(kinds, Contains("map").Times(6));
  EXPECT_EQ(kinds.size(), 12);
}

TEST(Fusion, ReductionsJoinOnlyOverTheSameRows) {
  EXPECT_EQ(kinds_in("row_lengths"), std::vector<std::string>(7, "rows"));
  EXPECT_THAT(kinds_in("norm_near_300"), Contains("rows").Times(2));
  EXPECT_THAT(
      kinds_in("not_the_same_rows"),
      testing::UnorderedElementsAre("rows", "rows", "rows", "reduce", "reduce", "map", "map"));
}

std::vector<std::int64_t> offsets_of(const View& view) {
  std::vector<std::int64_t> offsets;
  for_each_offset(view.shape, view.strides, [&](auto at) { offsets.push_back(view.offset + at); });
  return offsets;
}

TEST(Views, ATranslationNamesEachElementsPartner) {
  std::mt19937 random(1);
  const auto below = [&](std::int64_t limit) {
    return static_cast<std::int64_t>(random() % limit);
  };
  const auto shuffled = [&](const Shape& shape) {
    graph::AxisOrder order = graph::row_major(3);
    std::shuffle(order.begin(), order.end(), random);
    return View{0, below(3), shape, graph::strides_for(shape, order)};
  };
  int translations = 0;
  for (int round = 0; round < 20000; ++round) {
    const Shape shape{1 + below(4), 1 + below(4), 1 + below(4)};
    const View from = sliced(shuffled({shape[0], shape[1] + 1, shape[2]}), 1, below(2), shape[1]);
    const View to = shuffled(shape);
    const View view{0, below(30), {1 + below(3), 1 + below(3)}, {below(16) - 4, below(7) - 2}};
    const std::optional<View> moved = translated(view, from, to);
    if (!moved) continue;
    ++translations;
    const auto sources = offsets_of(from);
    std::vector<std::int64_t> expected;
    for (const std::int64_t offset : offsets_of(view)) {
      const auto place = std::find(sources.begin(), sources.end(), offset) - sources.begin();
      expected.push_back(offsets_of(to).at(place));
    }
    ASSERT_EQ(offsets_of(*moved), expected) << round;
  }
  EXPECT_GT(translations, 1000);
}

}  // namespace
}  // namespace framewell::test
