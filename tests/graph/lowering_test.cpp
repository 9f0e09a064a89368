#include <algorithm>
#include <set>

#include "backend/onnxruntime_session.hpp"
#include "core/elements.hpp"
#include "core/shape.hpp"
#include "graph/analysis.hpp"
#include "graph/cases.hpp"
#include "graph/describe.hpp"
#include "graph/fusion_cases.hpp"
#include "graph/interpreter.hpp"
#include "graph/lower.hpp"
#include "graph/memory_plan.hpp"
#include "graph/operators/registry.hpp"
#include "graph/passes/passes.hpp"
#include "graph/random_network.hpp"
#include "graph/real_models.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

using graph::Program;
using testing::ElementsAre;
using testing::StartsWith;

Program optimized(const graph::Graph& model, Precision precision = Precision::float16) {
  Program program = lower(model, input_shapes(model), precision);
  optimize(program);
  return program;
}

void expect_agreement(const std::filesystem::path& path, const Program& program,
                      const std::vector<std::vector<Tensor>>& inputs, double tolerance) {
  const onnxruntime::Session reference(path);
  const auto outputs = interpret(program, inputs);
  for (std::size_t item = 0; item < inputs.size(); ++item) {
    const std::vector<Tensor> expected = reference.run(inputs[item]);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      EXPECT_EQ(outputs[item][i].type(), expected[i].type());
      EXPECT_LE(relative_error(outputs[item][i], expected[i]), tolerance)
          << reference.output_names()[i] << " of item " << item << ": "
          << to_string(outputs[item][i].shape()) << " against " << to_string(expected[i].shape());
    }
  }
}

void expect_agreement(const Case& each) {
  const TempFolder folder;
  const auto path = each.model().save(folder.path() / "model.onnx");
  const graph::Graph model = graph::import_onnx(path);
  const std::vector inputs{random_inputs(model, input_shapes(model), 0),
                           random_inputs(model, input_shapes(model), 1)};
  expect_agreement(path, optimized(model, Precision::float32), inputs, 2e-5);
  Program program = optimized(model);
  expect_agreement(path, program, inputs, 5e-3);

  std::vector<bool> convolutions;
  convolutions.reserve(program.steps.size());
  for (const graph::Step& step : program.steps) {
    convolutions.push_back(std::holds_alternative<graph::Conv>(step.work));
  }
  split_epilogues(program, convolutions);
  expect_agreement(path, program, inputs, 5e-3);
}

class Operators : public testing::TestWithParam<Case> {};

TEST_P(Operators, AgreeWithOnnxRuntime) { expect_agreement(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Lowering, Operators, testing::ValuesIn(operator_cases()),
                         testing::PrintToStringParamName());

INSTANTIATE_TEST_SUITE_P(Fusion, Operators, testing::ValuesIn(fusion_cases()),
                         testing::PrintToStringParamName());

TEST(Lowering, EverySupportedOperatorHasACase) {
  std::set<std::string> used;
  for (const auto* cases : {&operator_cases(), &fusion_cases()}) {
    for (const Case& each : *cases) {
      const ModelBuilder model = each.model();
      for (const graph::Node& node : model.graph().nodes) used.insert(node.op);
    }
  }
  for (const auto& entry : graph::all_operators())
    EXPECT_THAT(used, testing::Contains(entry.first));
}

TEST(Lowering, RealModelsAgreeWithOnnxRuntime) {
  FRAMEWELL_NEEDS_DATA();
  for (const RealModel& model : real_models()) {
    SCOPED_TRACE(model.name);
    Program program = lower(graph::import_onnx(model.path()), {model.shape}, Precision::float16);
    optimize(program);
    expect_agreement(model.path(), program, {{model.picture(0)}}, 1e-2);
  }
}

std::vector<std::string> steps_of(const std::string& name) {
  const auto& cases = operator_cases();
  const Case& each =
      *std::find_if(cases.begin(), cases.end(), [&](auto& c) { return c.name == name; });
  std::vector<std::string> steps;
  for (const graph::Step& step : optimized(each.model().graph()).steps)
    steps.push_back(describe(step));
  return steps;
}

TEST(Lowering, SplitsJoinsActivationsAndResidualsCostNoKernel) {
  EXPECT_THAT(steps_of("split_block"),
              ElementsAre(StartsWith("conv 3x2 from 8 "), StartsWith("conv 3x3 from 16 "),
                          StartsWith("conv 1x1 from 48 "), StartsWith("map [1,24,12,10]")));
}

TEST(Lowering, BatchNormFoldsIntoTheConvolution) {
  const std::vector<std::string> steps = steps_of("residual_block");
  ASSERT_GE(steps.size(), 3);
  EXPECT_THAT(std::vector(steps.begin(), steps.begin() + 3),
              ElementsAre(StartsWith("conv"), StartsWith("conv"), StartsWith("rows")));
}

TEST(Lowering, NamedNodesRunInFloat32AndTheRestDoNot) {
  ModelBuilder m;
  const auto small = m.conv(m.input("x", {1, 3, 6, 6}), 3, 8, 3);
  const std::size_t first = m.graph().nodes.size();
  const auto huge = m.conv(m.node("Mul", {small, m.scalar(1e7F)}), 8, 8, 3);
  const auto joined = m.node("Concat", {huge, huge}, {{"axis", std::int64_t{1}}});
  const auto product = m.node("MatMul", {joined, m.weights({6, 6})});
  const auto tamed = m.node("Mul", {product, m.scalar(1e-7F)});
  std::set<std::string> precise;
  for (const graph::Node& node : std::span(m.graph().nodes).subspan(first)) {
    if (node.op != "Concat") precise.insert(node.name);
  }
  m.output("y", m.conv(tamed, 16, 8, 1));

  Program program = lower(m.graph(), input_shapes(m.graph()), Precision::float16, precise);
  std::vector<DataType> types;
  for (const graph::Step& step : program.steps) {
    if (std::holds_alternative<graph::Conv>(step.work) ||
        std::holds_alternative<graph::MatMul>(step.work)) {
      types.push_back(program.buffer(step.output).type);
    }
  }
  using enum DataType;
  EXPECT_THAT(types, ElementsAre(float16, float32, float32, float16));
  optimize(program);
  const TempFolder folder;
  expect_agreement(m.save(folder.path() / "model.onnx"), program,
                   {random_inputs(m.graph(), input_shapes(m.graph()), 0)}, 5e-3);
}

TEST(MemoryPlan, AChainNeedsRoomForTwoLayers) {
  ModelBuilder m;
  std::string x = m.input("x", {1, 8, 16, 16});
  for (int layer = 0; layer < 10; ++layer) x = m.conv(x, 8, 8, 3);
  m.output("y", m.node("GlobalMaxPool", {x}));
  EXPECT_EQ(plan_memory(optimized(m.graph()), 5).bytes, 2 * 5 * (8 * 16 * 16 * 2));
}

TEST(MemoryPlan, NoStepWritesOverAnotherBufferThatItReads) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Program program = optimized(random_network(seed).graph());
    const graph::MemoryPlan plan = plan_memory(program, 3);
    const auto ends_before = [&](const graph::View& a, const graph::View& b) {
      const graph::Buffer& buffer = program.buffer(a);
      return plan.offsets[a.buffer] + 3 * buffer.elements * size_of(buffer.type) <=
             plan.offsets[b.buffer];
    };
    for (const graph::Step& step : program.steps) {
      for (const graph::View& read : reads_of(step)) {
        if (read.buffer == step.output.buffer || !program.buffer(read).in_arena()) continue;
        EXPECT_TRUE(ends_before(read, step.output) || ends_before(step.output, read)) << seed;
      }
    }
  }
}

bool independent(const std::function<std::string(ModelBuilder&, const std::string&)>& body) {
  ModelBuilder m;
  m.output("y", body(m, m.input("x", {-1, 8, 4, 4})));
  return rows_are_independent(m.graph(), {{1, 8, 4, 4}});
}

TEST(Rows, AreIndependentInAnOrdinaryNetwork) {
  EXPECT_TRUE(independent([](auto& m, auto& x) {
    const auto y = m.node("Flatten", {m.node("Relu", {m.conv(x, 8, 6, 3)})});
    return m.node("Softmax", {m.node("MatMul", {y, m.weights({96, 5})})});
  }));
}

TEST(Rows, AreIndependentInARealExportWithAnOpenBatch) {
  FRAMEWELL_NEEDS_DATA();
  EXPECT_TRUE(rows_are_independent(graph::import_onnx(data_file("models/ppocr_cls.onnx")),
                                   {{1, 3, 48, 192}}));
}

TEST(Rows, AreNotIndependentWhereTheyMeet) {
  const std::int64_t zero = 0;
  EXPECT_FALSE(independent([&](auto& m, auto& x) {
    return m.node("Softmax", {x}, {{"axis", zero}});
  }));
  EXPECT_FALSE(independent([](auto& m, auto& x) {
    return m.node("Sub", {x, m.node("ReduceMean", {x})});
  }));
  EXPECT_FALSE(independent([](auto& m, auto& x) {
    return m.node("Transpose", {m.node("Reshape", {x, m.integers({128, -1})})});
  }));
  EXPECT_FALSE(independent([](auto& m, auto& x) {
    const auto back = m.integers({-1});
    return m.node("Slice", {x, back, m.integers({-100}), m.integers({0}), back});
  }));
  EXPECT_FALSE(independent([](auto& m, auto& x) {
    const auto rows = m.node("Gather", {m.node("Shape", {x}), m.integers({0})});
    return m.node("Mul", {x, m.node("CastLike", {rows, x})});
  }));
}

TEST(Rows, AreIndependentInAttentionOverAConvolutionsChannels) {
  EXPECT_TRUE(independent([](auto& m, auto& x) {
    const auto heads = m.node("Reshape", {m.conv(x, 8, 16, 1), m.integers({-1, 2, 8, 16})});
    const auto part = m.node("Slice", {heads, m.integers({0}), m.integers({4}), m.integers({2})});
    const auto mixed = m.node("Attention", {part, part, part});
    return m.node("Add", {m.node("Reshape", {mixed, m.integers({-1, 8, 4, 4})}),
                          m.node("Reshape", {part, m.integers({-1, 8, 4, 4})})});
  }));
}

TEST(Rows, AreIndependentInASelectionAlongAnotherAxis) {
  const auto along = [](std::int64_t axis) {
    return independent([=](auto& m, auto& x) {
      const auto rows = m.node("Gather", {m.node("Shape", {x}), m.integers({axis})});
      return m.node("TopK", {x, rows}, {{"axis", axis}}, 2)[0];
    });
  };
  EXPECT_TRUE(along(1));
  EXPECT_FALSE(along(0));
}

TEST(Rows, AreNotIndependentWhereOnlyTheFirstFewPass) {
  EXPECT_FALSE(independent([](auto& m, auto& x) {
    return m.node("Slice", {x, m.integers({0}), m.integers({100})});
  }));
}

TEST(Lowering, WeightsThatProductsShareAreStoredOnce) {
  ModelBuilder m;
  const std::string weights = m.weights({8, 8});
  m.output("y", m.node("MatMul", {m.node("MatMul", {m.input("x", {1, 8}), weights}), weights}));
  std::set<int> buffers;
  for (const graph::Step& step : optimized(m.graph()).steps) {
    if (const auto* product = std::get_if<graph::MatMul>(&step.work))
      buffers.insert(product->right.buffer);
  }
  EXPECT_EQ(buffers.size(), 1);
}

TEST(Lowering, NamesEveryUnsupportedOperator) {
  ModelBuilder m;
  m.output("y", m.node("Det", {m.node("NonZero", {m.node("Det", {m.input("x", {2, 2})})})}));
  EXPECT_THAT(unsupported_operators(m.graph()), ElementsAre("Det", "NonZero"));
  EXPECT_TRUE(fails(ErrorCode::unsupported, "Det, NonZero", [&] { optimized(m.graph()); }));
}

TEST(Lowering, NamesTheNodeThatCannotTakeItsInput) {
  const auto lowering =
      [](const std::function<std::string(ModelBuilder&, const std::string&)>& body) {
        return [body] {
          ModelBuilder m;
          m.output("y", body(m, m.input("x", {1, 8, 4, 4})));
          optimized(m.graph());
        };
      };
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "Conv 'Conv_v2': its weights [8,5,3,3] do not fit",
                    lowering([](auto& m, auto& x) { return m.conv(x, 5, 8, 3); })));
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "[1,8,4,4] cannot be reshaped to [3,42]",
                    lowering([](auto& m, auto& x) {
                      return m.node("Reshape", {x, m.integers({3, -1})});
                    })));
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "do not broadcast", lowering([](auto& m, auto& x) {
                      return m.node("Add", {x, m.weights({3})});
                    })));
  EXPECT_TRUE(fails(ErrorCode::unsupported, "too large to fold", lowering([](auto& m, auto& /*x*/) {
                      return m.node("Exp", {m.node("ConstantOfShape", {m.integers({1 << 28})})});
                    })));
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "window area", lowering([](auto& m, auto& x) {
                      return m.node(
                          "MaxPool", {x},
                          {{"kernel_shape", Shape(2, 131073)}, {"pads", Shape(4, 65536)}});
                    })));
  EXPECT_TRUE(fails(
      ErrorCode::invalid_model, "its bias [5,3] does not fit", lowering([](auto& m, auto& x) {
        return m.node("Gemm", {m.node("Flatten", {x}), m.weights({128, 3}), m.weights({5, 3})});
      })));
  EXPECT_TRUE(fails(ErrorCode::limit_exceeded, "past the limit", lowering([](auto& m, auto& x) {
                      return m.node("Expand", {x, m.integers({1 << 30, 1, 1, 1})});
                    })));
  EXPECT_TRUE(
      fails(ErrorCode::unsupported, "its shape must be constant", lowering([](auto& m, auto& x) {
              return m.node("Reshape", {x, m.node("Cast", {x}, {{"to", std::int64_t{7}}})});
            })));
}

}  // namespace
}  // namespace framewell::test
