#include <set>

#include "backend/onnxruntime_session.hpp"
#include "graph/cases.hpp"
#include "graph/interpreter.hpp"
#include "graph/lower.hpp"
#include "graph/random_network.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

void expect_random_agreement(unsigned seed, const std::filesystem::path& path) {
  const graph::Graph model = graph::import_onnx(random_network(seed).save(path));
  const std::vector<Shape> shapes = input_shapes(model);
  const std::vector items{random_inputs(model, shapes, 0), random_inputs(model, shapes, 1)};
  const onnxruntime::Session reference(path, {.rewrite = false});
  const std::vector expected{reference.run(items[0]), reference.run(items[1])};

  for (const Precision precision : {Precision::float32, Precision::float16}) {
    graph::Program program = lower(model, shapes, precision);
    optimize(program);
    const auto outputs = interpret(program, items);
    for (std::size_t item = 0; item < items.size(); ++item) {
      for (std::size_t i = 0; i < model.outputs.size(); ++i) {
        EXPECT_LE(worst_error(outputs[item][i], expected[item][i]),
                  precision == Precision::float32 ? 2e-5 : 1e-2)
            << model.outputs[i].name << " of item " << item << " in " << to_string(precision);
      }
    }
  }
}

TEST(RandomNetworks, AgreeWithOnnxRuntimeAfterThePasses) {
  const TempFolder folder;
  for (const unsigned seed : test_seeds(100)) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    EXPECT_NO_THROW(expect_random_agreement(seed, folder.path() / "model.onnx"));
  }
}

TEST(RandomNetworks, HoldEveryKindOfLayer) {
  std::set<std::string> used;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const ModelBuilder model = random_network(seed);
    for (const graph::Node& node : model.graph().nodes) used.insert(node.op);
  }
  EXPECT_THAT(used,
              testing::IsSupersetOf(
                  {"AveragePool", "BatchNormalization", "Concat", "Conv", "ConvTranspose", "Erf",
                   "Gather", "Gemm", "InstanceNormalization", "LayerNormalization", "MatMul",
                   "MaxPool", "Pad", "Resize", "Slice", "Softmax", "Split", "Transpose"}));
}

}  // namespace
}  // namespace framewell::test
