#include <cmath>

#include <framewell/runtime.hpp>

#include "backend/onnxruntime_session.hpp"
#include "core/elements.hpp"
#include "core/shape.hpp"
#include "cuda/gpu_test.hpp"
#include "graph/overflow_cases.hpp"

namespace framewell::test {
namespace {

class GpuOverflow : public GpuTest {
 protected:
  Engine load(const ModelBuilder& model, ModelOptions options = {}) const {
    options.max_batch = 2;
    options.cache = false;
    return Runtime({.devices = "cuda"}).load(model.save(path), options);
  }

  double error_of(const Result& result, const Tensor& x) const {
    return relative_error(result.outputs.at("y"), onnxruntime::Session(path).run({x})[0]);
  }

  double error_on(const Engine& engine, const Tensor& x) const {
    return error_of(engine.infer(NamedTensors{{"x", x}}), x);
  }

  TempFolder folder;
  std::filesystem::path path = folder.path() / "model.onnx";
};

class GpuOverflowIn : public GpuOverflow, public testing::WithParamInterface<Case> {};

TEST_P(GpuOverflowIn, IsMendedOnTheRequestThatMeetsIt) {
  const ModelBuilder model = GetParam().model();
  const Engine engine = load(model);
  EXPECT_LE(error_on(engine, random_tensor({2, 8, 6, 6}, 0)), 5e-3);
  EXPECT_THAT(engine.stats().float32_layers, testing::IsEmpty());

  const Tensor large = random_tensor({2, 8, 6, 6}, 1, -overflowing, overflowing);
  EXPECT_LE(error_on(engine, large), 5e-3);
  const std::vector<std::string> widened = engine.stats().float32_layers;
  EXPECT_THAT(widened, testing::SizeIs(testing::AllOf(testing::Ge(1), testing::Le(6))));
  EXPECT_LE(error_on(engine, large), 5e-3);
  EXPECT_EQ(engine.stats().float32_layers, widened);
}

INSTANTIATE_TEST_SUITE_P(Cuda, GpuOverflowIn, testing::ValuesIn(overflow_cases()),
                         testing::PrintToStringParamName());

TEST_F(GpuOverflow, IsMendedInOutputsThatStayOnTheGpu) {
  const Engine engine = load(overflow_cases()[0].model());
  const Tensor x = random_tensor({3, 8, 6, 6}, 1, -overflowing, overflowing);
  const Tensor y = engine.infer(NamedTensors{{"x", x}}, {.gpu_outputs = true}).outputs.at("y");
  ASSERT_TRUE(y.view().location.on_gpu());
  const auto values = download<float>(y.view().data, element_count(y.shape()));
  EXPECT_LE(error_of({.outputs = {{"y", tensor_of(y.type(), y.shape(), values)}}}, x), 5e-3);
  EXPECT_THAT(engine.stats().float32_layers, testing::Not(testing::IsEmpty()));
}

TEST_F(GpuOverflow, IsNotWhatACallersNanIs) {
  const Engine engine = load(overflow_cases()[0].model());
  std::vector<float> values = elements_of<float>(random_tensor({2, 8, 6, 6}, 0));
  values[0] = NAN;
  const Tensor x = tensor_of(DataType::float32, {2, 8, 6, 6}, values);
  const Tensor y = engine.infer(NamedTensors{{"x", x}}).outputs.at("y");
  EXPECT_TRUE(std::isnan(y.floats()[0]));
  EXPECT_LE(error_of({.outputs = {{"y", slice_rows(y, 1, 1)}}}, slice_rows(x, 1, 1)), 5e-3);
  EXPECT_THAT(engine.stats().float32_layers, testing::IsEmpty());
}

/// Only a white frame overflows, and the head's softmax would hide it.
TEST_F(GpuOverflow, OnAFrameIsMendedBeforeTheHead) {
  ModelBuilder m;
  const auto filter = [&](const Shape& shape, float low, float high) {
    return m.constant(random_tensor(shape, 1, low, high));
  };
  const auto bright =
      m.node("Pow", {m.node("GlobalAveragePool", {m.input("x", {-1, 3, 8, 8})}), m.scalar(32)});
  const auto large =
      m.node("Conv", {m.node("Mul", {bright, m.scalar(1e4F)}), filter({8, 3, 1, 1}, 3, 9)});
  m.output("y", m.node("Flatten", {m.node("Conv", {large, filter({8, 8, 1, 1}, -1e-5F, 1e-5F)})}));
  const auto classify = [&](Precision precision) {
    const Engine engine =
        load(m, {.precision = precision,
                 .head = Head::classification,
                 .input = {.scale = 1 / 255.0F, .mean = {{0, 0, 0}}, .deviation = {{1, 1, 1}}}});
    EXPECT_THAT(engine.stats().float32_layers, testing::IsEmpty());
    const std::vector<std::uint8_t> white(8 * 8 * 3, 255);
    const Result result =
        engine.infer(Frame({.width = 8, .height = 8, .planes = {{{white.data()}}}}));
    EXPECT_EQ(engine.stats().float32_layers.empty(), precision == Precision::float32);
    return result.classes.at(0);
  };
  const ClassScore narrow = classify(Precision::float16);
  const ClassScore wide = classify(Precision::float32);
  EXPECT_EQ(narrow.class_id, wide.class_id);
  EXPECT_NEAR(narrow.score, wide.score, 1e-2);
}

}  // namespace
}  // namespace framewell::test
