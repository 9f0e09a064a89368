#include "core/elements.hpp"
#include "core/shape.hpp"
#include "engine/fixtures.hpp"

namespace framewell::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST_P(EngineOn, SeveralInputsAndOutputsAreSplitIntoRowsAndJoined) {
  ModelBuilder model;
  const auto b = model.input("b", {-1, 6});
  const auto a = model.input("a", {-1, 6});
  model.output("difference", model.node("Sub", {a, b}));
  model.output("both", model.node("Concat", {a, b}, {{"axis", std::int64_t{1}}}));
  const Engine engine = load(model, {.max_batch = 4});
  const NamedTensors inputs = {{"a", random_tensor({11, 6}, 1)}, {"b", random_tensor({11, 6}, 2)}};
  expect_reference(save(model), inputs, engine.infer(inputs));
  EXPECT_THAT(engine.stats().batches, ElementsAre(Pair(3, 1), Pair(4, 2)));
  EXPECT_EQ(engine.stats().compilations, 1);
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "", [&] { engine.infer(noise_frame(8, 8, 1)); }));
}

TEST_P(EngineOn, RowsThatDependOnEachOtherRunAsOneItem) {
  ModelBuilder model;
  model.output("y",
               model.node("Softmax", {model.input("x", {-1, 4})}, {{"axis", std::int64_t{0}}}));
  const Engine engine = load(model, {.max_batch = 2});
  for (const int rows : {5, 1, 3}) {
    const NamedTensors inputs = {{"x", random_tensor({rows, 4}, rows)}};
    expect_reference(save(model), inputs, engine.infer(inputs));
  }
}

TEST_P(EngineOn, ABatchOneExportTakesManyRows) {
  ModelBuilder model;
  const auto flat = model.node("Reshape", {model.input("x", {1, 2, 3}), model.integers({-1})});
  model.output("y", model.node("Reshape", {model.node("Softmax", {flat}), model.integers({1, 6})}));
  const Tensor rows = random_tensor({5, 2, 3}, 1, -3, 3);
  const Tensor joined = load(model, {.max_batch = 2}).infer({{"x", rows}}).outputs.at("y");
  ASSERT_THAT(joined.shape(), ElementsAre(5, 6));
  for (int row = 0; row < 5; ++row) {
    expect_reference(save(model), {{"x", slice_rows(rows, row, 1)}},
                     {.outputs = {{"y", slice_rows(joined, row, 1)}}});
  }
}

TEST_P(EngineOn, OutputsFollowAChangeOfHeightAndWidth) {
  ModelBuilder model;
  model.output("y", model.node("MaxPool", {model.input("x", {-1, 8, -1, -1})},
                               {{"kernel_shape", Shape{2, 2}}, {"strides", Shape{2, 2}}}));
  const Engine engine = load(model, {.max_batch = 2, .shapes = {{"x", {1, 8, 4, 4}}}});
  EXPECT_EQ(engine.stats().warmup.size(), 2);
  for (const Shape& shape :
       std::vector<Shape>{{1, 8, 4, 4}, {3, 8, 6, 10}, {2, 8, 4, 4}, {1, 8, 6, 10}}) {
    const NamedTensors inputs = {{"x", random_tensor(shape, 1)}};
    expect_reference(save(model), inputs, engine.infer(inputs));
  }
  EXPECT_EQ(engine.stats().compilations, 2);
}

TEST_P(EngineOn, AWrongTensorIsRefusedAloneWithWhatWasExpectedAndGiven) {
  const Engine engine = load(relu_model({-1, 4}), {.max_batch = 2});
  const Tensor good = random_tensor({1, 4}, 1);
  occupy_slots(engine, NamedTensors{{"x", good}});
  auto before = engine.submit({{"x", good}});
  const auto refused = [&](const NamedTensors& inputs, std::string_view text) {
    return fails(ErrorCode::invalid_argument, text, [&] { engine.infer(inputs); });
  };
  EXPECT_TRUE(refused({{"x", random_tensor({1, 5}, 1)}}, "float32 [?,4], but float32 [1,5]"));
  EXPECT_TRUE(refused({{"x", random_tensor({4}, 1)}}, "but float32 [4]"));
  EXPECT_TRUE(refused({{"x", random_tensor({1, 4}, 1, 0, 9, DataType::uint8)}}, "but uint8 [1,4]"));
  EXPECT_TRUE(refused({{"x", random_tensor({0, 4}, 1)}}, "at least 1"));
  EXPECT_TRUE(refused({{"z", good}}, "no input 'z'; it takes 'x' float32 [?,4]"));
  EXPECT_TRUE(refused({}, "'x' is missing"));
  auto after = engine.submit({{"x", good}});
  gate_.open();
  EXPECT_EQ(before.get().timing.batch, 2);
  EXPECT_EQ(after.get().timing.batch, 2);
}

TEST_P(EngineOn, ABorrowedStridedTensorMayBeOverwrittenOnReturn) {
  const Engine engine = load(relu_model({-1, 3}), {.max_batch = 2});
  occupy_slots(engine, NamedTensors{{"x", random_tensor({1, 3}, 1)}});
  std::vector<float> columns = {1, 2, -3, 4, 5, 6};
  auto future =
      engine.submit({{"x", Tensor({.shape = {2, 3}, .data = columns.data(), .strides = {1, 2}})}});
  std::ranges::fill(columns, 9);
  gate_.open();
  EXPECT_THAT(elements_of<float>(future.get().outputs.at("y")), ElementsAre(1, 0, 5, 2, 4, 6));
}

TEST_P(EngineOn, OneCallersBadIndexFailsNoOther) {
  ModelBuilder model;
  const auto table = model.constant(tensor_of<float>(DataType::float32, {3}, {10, 20, 30}));
  model.output("y", model.node("Gather", {table, model.input("x", {-1, 1}, DataType::int64)}));
  const Engine engine = load(model, {.provider = "cpu"});
  const auto index = [](int value) {
    return NamedTensors{{"x", tensor_of<std::int64_t>(DataType::int64, {1, 1}, {value})}};
  };
  occupy_slots(engine, index(0));
  auto good = engine.submit(index(2));
  auto bad = engine.submit(index(7));
  gate_.open();
  EXPECT_THAT(elements_of<float>(good.get().outputs.at("y")), ElementsAre(30));
  EXPECT_EQ(outcome(bad), ErrorCode::invalid_argument);
}

TEST_P(EngineOn, AModelThatRefusesMadeUpIntegersLoadsWithAWarning) {
  ModelBuilder model;
  const auto x = model.input("x", {6});
  model.output("y", model.node("Reshape", {x, model.input("shape", {2}, DataType::int64)}));
  const Engine engine = load(model, {.provider = "cpu"});
  EXPECT_EQ(log_.count(LogLevel::warning, "not warmed up"), 1);
  const Tensor shape = tensor_of<std::int64_t>(DataType::int64, {2}, {3, 2});
  const Result result = engine.infer({{"x", random_tensor({6}, 1)}, {"shape", shape}});
  EXPECT_THAT(result.outputs.at("y").shape(), ElementsAre(3, 2));
}

TEST_P(EngineOn, RealFaceDetectorGivesAllTwelveOutputs) {
  FRAMEWELL_NEEDS_DATA();
  const auto path = data_file("models/yunet_n_320_320.onnx");
  const Engine engine = runtime_->load(path, {.max_batch = 1});
  const NamedTensors inputs = {{"input", random_tensor({1, 3, 320, 320}, 1, 0, 255)}};
  const Result result = engine.infer(inputs);
  EXPECT_EQ(result.outputs.size(), 12);
  expect_reference(path, inputs, result);
}

TEST_P(EngineOn, RealClassifierWithOpenAxesBatchesRows) {
  FRAMEWELL_NEEDS_DATA();
  const auto path = data_file("models/ppocr_cls.onnx");
  const Engine engine = runtime_->load(path, {.max_batch = 2, .shapes = {{"x", {1, 3, 48, 192}}}});
  const NamedTensors inputs = {{"x", random_tensor({3, 3, 48, 192}, 1)}};
  expect_reference(path, inputs, engine.infer(inputs));
  EXPECT_THAT(engine.stats().batches, ElementsAre(Pair(1, 1), Pair(2, 1)));
}

}  // namespace
}  // namespace framewell::test
