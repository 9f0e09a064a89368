#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "backend/onnxruntime_session.hpp"
#include "core/elements.hpp"
#include "core/shape.hpp"
#include "engine/engine_impl.hpp"
#include "engine/interpreted/interpreted_gpu.hpp"
#include "engine/load.hpp"
#include "graph/overflow_cases.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

using testing::HasSubstr;

Tensor input_up_to(float most, unsigned seed = 0, std::int64_t rows = 1) {
  return random_tensor({rows, 8, 6, 6}, seed, -most, most);
}

Tensor with_first(float value, const Tensor& tensor) {
  std::vector<float> values = elements_of<float>(tensor);
  values[0] = value;
  return tensor_of(tensor.type(), tensor.shape(), values);
}

class Overflow : public testing::Test {
 protected:
  Overflow() { setenv("XDG_CACHE_HOME", folder.path().c_str(), 1); }

  void load(const ModelBuilder& model) {
    const Log log([this](LogLevel, std::string_view line) { warnings.emplace_back(line); },
                  LogLevel::warning);
    Runtime::Impl runtime({}, std::make_shared<Ledger>(), log, gpu->hardware());
    engine = load_model(model.save(path), {.max_batch = 4}, runtime);
    gpu->compilations = 0;
  }

  std::future<Tensor> submit(const Tensor& x) {
    const auto answer = std::make_shared<std::promise<Tensor>>();
    engine->submit({{"x", x}}, {}, Loan::for_this_call, [answer](Result result) {
      EXPECT_FALSE(result.error) << result.error.value_or(Error({}, "")).what();
      answer->set_value(result.outputs["y"]);
    });
    return answer->get_future();
  }

  Tensor reference(const Tensor& x) const { return onnxruntime::Session(path).run({x})[0]; }
  double error_on(const Tensor& x) { return relative_error(submit(x).get(), reference(x)); }
  std::vector<std::string> widened() const { return engine->stats().float32_layers; }

  TempFolder folder;
  std::filesystem::path path = folder.path() / "model.onnx";
  std::vector<std::string> warnings;
  std::shared_ptr<InterpretedGpu> gpu = std::make_shared<InterpretedGpu>();
  std::shared_ptr<LoadedModel> engine;
};

class OverflowIn : public Overflow, public testing::WithParamInterface<Case> {};

TEST_P(OverflowIn, IsMendedOnceAndOnlyWhereItIs) {
  const ModelBuilder model = GetParam().model();
  load(model);
  EXPECT_LE(error_on(input_up_to(1)), 5e-3);
  EXPECT_THAT(warnings, testing::IsEmpty());

  EXPECT_LE(error_on(input_up_to(overflowing)), 5e-3);
  EXPECT_THAT(warnings, testing::Contains(HasSubstr("overflows float16")));
  EXPECT_THAT(widened(), testing::SizeIs(testing::AllOf(testing::Ge(1), testing::Le(6))));
  EXPECT_THAT(widened(), testing::Not(testing::Contains(model.graph().nodes.front().name)));

  EXPECT_LE(error_on(input_up_to(2 * overflowing, 1, 3)), 5e-3);
  EXPECT_LE(error_on(input_up_to(1, 2)), 5e-3);
  EXPECT_EQ(gpu->compilations, 2) << "the survey, and the model again";
}

INSTANTIATE_TEST_SUITE_P(Host, OverflowIn, testing::ValuesIn(overflow_cases()),
                         testing::PrintToStringParamName());

TEST_F(Overflow, IsMendedInTheWarmUpAndRememberedForTheSameWeightsOnly) {
  const auto model = [](float gain) {
    ModelBuilder m;
    const auto large =
        m.conv(m.node("Mul", {m.input("x", {-1, 8, 6, 6}), m.scalar(gain)}), 8, 8, 1);
    m.output("y", m.conv(m.node("Div", {large, m.scalar(gain)}), 8, 8, 1));
    return m;
  };
  load(model(1e6F));
  const std::vector<std::string> found = widened();
  EXPECT_EQ(found.size(), 3);
  EXPECT_EQ(engine->stats().max_batch, 4);

  warnings.clear();
  load(model(1e6F));
  EXPECT_EQ(widened(), found);
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("in an earlier run")));
  EXPECT_LE(error_on(input_up_to(1)), 5e-3);

  load(model(2));
  EXPECT_THAT(widened(), testing::IsEmpty());
}

TEST_F(Overflow, AtOneScaleOfFramesIsNotRememberedForAnother) {
  ModelBuilder m;
  m.output("y", m.conv(m.input("x", {1, 3, 8, 8}), 3, 8, 1));
  m.save(path);
  const auto findings_at = [&](float scale) {
    const ModelOptions options{.head = Head::raw, .input = {.scale = scale}};
    return Findings(read_model(path, options), options, {});
  };
  findings_at(1).add({"a \"node\""}, false, true);
  EXPECT_THAT(findings_at(1).layers(), testing::ElementsAre("a \"node\""));
  EXPECT_THAT(findings_at(1 / 255.0F).layers(), testing::IsEmpty());
}

TEST_F(Overflow, OfAnOutlandishInputIsNotRemembered) {
  load(overflow_cases()[0].model());
  EXPECT_LE(error_on(input_up_to(1e20F)), 5e-3);
  load(overflow_cases()[0].model());
  EXPECT_THAT(widened(), testing::IsEmpty());
}

TEST_F(Overflow, IsNotWhatACallersNanOrInfinityIs) {
  load(overflow_cases()[0].model());
  for (const float value : {NAN, INFINITY, -INFINITY, NAN}) {
    EXPECT_FALSE(std::isfinite(submit(with_first(value, input_up_to(1))).get().floats()[0]));
  }
  EXPECT_THAT(widened(), testing::IsEmpty());
  EXPECT_EQ(gpu->compilations, 1) << "the survey";
  EXPECT_EQ(warnings.size(), 2);
}

TEST_F(Overflow, IsNotExcusedByANanInTheSameBatch) {
  load(overflow_cases()[0].model());
  const Tensor x = with_first(NAN, input_up_to(overflowing, 0, 4));
  const Tensor y = submit(x).get();
  EXPECT_LE(relative_error(slice_rows(y, 1, 3), slice_rows(reference(x), 1, 3)), 5e-3);
}

TEST_F(Overflow, InBothSlotsAtOnceIsMendedOnce) {
  load(overflow_cases()[0].model());
  const Tensor x = input_up_to(overflowing);
  std::vector<std::future<Tensor>> answers(12);
  for (auto& answer : answers) answer = submit(x);
  const Tensor expected = reference(x);
  for (auto& answer : answers) EXPECT_LE(relative_error(answer.get(), expected), 5e-3);
  EXPECT_EQ(gpu->compilations, 2);
}

TEST_F(Overflow, IsNotWhatAMaskBeforeASoftmaxIs) {
  ModelBuilder m;
  const auto x = m.conv(m.input("x", {-1, 8, 6, 6}), 8, 8, 1);
  const Tensor mask = with_first(-INFINITY, random_tensor({6}, 0));
  m.output("y", m.conv(m.node("Softmax", {m.node("Add", {x, m.constant(mask)})}), 8, 8, 1));
  load(m);
  EXPECT_LE(error_on(input_up_to(1)), 5e-3);
  EXPECT_LE(widened().size(), 2);
  EXPECT_EQ(gpu->compilations, 0);
}

TEST_F(Overflow, OfAMaskThatWouldBeFloat16CostsOneCompilation) {
  ModelBuilder m;
  const auto x = m.conv(m.input("x", {-1, 8, 6, 6}), 8, 8, 1);
  const auto padded = m.node("Pad", {x, m.integers({0, 0, 1, 1, 0, 0, 0, 0}), m.scalar(-INFINITY)});
  m.output("y", m.conv(m.node("MaxPool", {padded}, {{"kernel_shape", Shape{2, 2}}}), 8, 8, 1));
  load(m);
  EXPECT_LE(error_on(input_up_to(1)), 5e-3);
  EXPECT_LE(widened().size(), 2);
  EXPECT_EQ(gpu->compilations, 0);
}

TEST_F(Overflow, ThatNoTensorShowsMakesTheWholeModelFloat32) {
  // The scale folds into the weights, which then overflow, though no tensor does.
  ModelBuilder m;
  const auto small = m.node("Mul", {m.input("x", {-1, 8, 6, 6}), m.scalar(1e-4F)});
  const auto large = m.node("Mul", {m.conv(small, 8, 8, 1), m.scalar(1)});
  const auto sum = m.node("Conv", {small, m.weights({8, 8, 1, 1})});
  m.output("y", m.conv(m.node("Add", {m.node("Mul", {sum, m.scalar(1e6F)}), large}), 8, 8, 1));
  load(m);
  EXPECT_THAT(warnings, testing::Contains(HasSubstr("all of it runs in float32")));
  EXPECT_LE(error_on(input_up_to(1)), 1e-5);
}

TEST_F(Overflow, OfAnOutputThatIsDeclaredFloat16Ends) {
  ModelBuilder m;
  const auto large = m.node("Mul", {m.conv(m.input("x", {-1, 8, 6, 6}), 8, 8, 1), m.scalar(1e7F)});
  m.output("y", m.node("Cast", {large}, {{"to", std::int64_t{10}}}), {}, DataType::float16);
  load(m);
  EXPECT_THAT(elements_of<float>(submit(input_up_to(1)).get()), testing::Contains(INFINITY));
  EXPECT_EQ(gpu->compilations, 0);
}

}  // namespace
}  // namespace framewell::test
