#include "cuda/ops/generate.hpp"

#include <set>

#include "core/parallel.hpp"
#include "cuda/ops/attention.hpp"
#include "cuda/ops/convolution.hpp"
#include "cuda/ops/kernel.hpp"
#include "graph/cases.hpp"
#include "graph/filter.hpp"
#include "graph/fusion_cases.hpp"
#include "graph/lower.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

graph::Program optimized(const ModelBuilder& model) {
  graph::Program program = lower(model.graph(), input_shapes(model.graph()), Precision::float16);
  optimize(program);
  return program;
}

/// NVRTC needs no GPU.
TEST(GeneratedKernels, CompileForTheOldestGpu) {
  std::set<std::string> distinct;
  std::vector<Case> cases = operator_cases();
  cases.insert(cases.end(), fusion_cases().begin(), fusion_cases().end());
  for (const Case& each : cases) {
    graph::Program program = optimized(each.model());
    for (auto* steps : {&program.entries, &program.steps}) {
      for (graph::Step& step : *steps) {
        if (std::holds_alternative<graph::MatMul>(step.work)) continue;
        if (std::holds_alternative<graph::Attention>(step.work)) {
          distinct.insert(cuda::attention_kernels(program, step, 1, 75).front().text);
          continue;
        }
        if (std::holds_alternative<graph::Conv>(step.work)) {
          pack_filter(program, step, cuda::generated_filter_order());
        }
        distinct.insert(cuda::generate_kernel(program, step).text);
      }
    }
  }
  const std::vector<std::string> texts(distinct.begin(), distinct.end());
  ASSERT_GT(texts.size(), operator_cases().size());
  parallel_for(texts.size(), [&](std::size_t index) {
    EXPECT_THAT(cuda::compile_kernel(texts[index], 75), testing::StartsWith("\177ELF"))
        << texts[index];
  });
}

TEST(Convolutions, EqualLayersShareAKeyAndOthersDoNot) {
  ModelBuilder m;
  std::string x = m.input("x", {1, 8, 4, 4});
  for (const char* op : {"Relu", "Relu", "Sigmoid", "Erf"}) x = m.node(op, {m.conv(x, 8, 8, 3)});
  m.output("y", m.conv(x, 8, 8, 1));
  const graph::Program program = optimized(m);
  const auto key = [&](int step, int items) {
    const auto recipe = cuda::convolution_recipe(program, program.steps.at(step), items, 4);
    return recipe ? recipe->key : "not fusable";
  };
  EXPECT_EQ(key(0, 2), key(1, 2));
  EXPECT_NE(key(0, 2), key(0, 4));
  EXPECT_NE(key(1, 2), key(2, 2));
  EXPECT_NE(key(2, 2), "not fusable");
  EXPECT_EQ(key(3, 2), "not fusable");
}

}  // namespace
}  // namespace framewell::test
