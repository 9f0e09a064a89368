#include <thread>

#include "core/elements.hpp"
#include "engine/fixtures.hpp"
#include "engine/ranges.hpp"

namespace framewell::test {
namespace {

using testing::ElementsAre;

ModelBuilder open_convolutions() {
  ModelBuilder model;
  const auto hidden = model.node("Relu", {model.conv(model.input("x", {-1, 3, -1, -1}), 3, 16, 3)});
  model.output("y", model.conv(hidden, 16, 8, 3, 2));
  return model;
}

MemoryUse use_of(const Runtime& runtime, const std::string& owner, MemoryPurpose purpose) {
  for (const MemoryAccount& account : runtime.memory().accounts) {
    if (account.owner == owner && account.purpose == purpose) return account.use;
  }
  return {};
}

TEST(Ranges, StepsKeepWhatDividesBothEndsAndLinkedAxesTogether) {
  const auto widths = [](std::int64_t least, std::int64_t most) {
    Shape sides;
    for (const Shapes& step : steps_across({{least}}, {{most}})) sides.push_back(step[0][0]);
    return sides;
  };
  EXPECT_THAT(widths(320, 2560), ElementsAre(2560, 1920, 1280, 960, 640, 480, 320));
  EXPECT_THAT(widths(32, 1280), ElementsAre(1280, 960, 640, 480, 320, 256, 160, 128, 96, 64, 32));
  EXPECT_THAT(widths(14, 70), ElementsAre(70, 56, 42, 28, 14));
  EXPECT_THAT(widths(7, 7), ElementsAre(7));

  const auto masked = steps_across({{3, 320, 320}, {320, 320}}, {{3, 960, 960}, {960, 960}});
  EXPECT_EQ(masked.size(), 9);
  for (const Shapes& step : masked) EXPECT_THAT(step[1], ElementsAre(step[0][1], step[0][2]));
  EXPECT_THAT(steps_across({{16, 16, 16}}, {{48, 48, 48}}),
              ElementsAre(Shapes{{48, 48, 48}}, Shapes{{32, 32, 32}}, Shapes{{16, 16, 16}}));
}

TEST_P(EngineOn, ARangeIsWarmAtItsStepsCompiledBetweenThemAndRefusedOutside) {
  const auto path = save(open_convolutions());
  const Engine engine = runtime_->load(path, {.ranges = {{"x", {{1, 3, 8, 16}, {4, 3, 8, 48}}}}});
  const EngineStats warm = engine.stats();
  EXPECT_EQ(warm.max_batch, 4);
  const auto run = [&](const Shape& shape) {
    const NamedTensors inputs = {{"x", random_tensor(shape, shape[0])}};
    expect_reference(path, inputs, engine.infer(inputs));
  };
  for (const int rows : {1, 4, 1, 4, 3}) {
    for (const int width : {48, 16, 32}) run({rows, 3, 8, width});
  }
  EXPECT_EQ(engine.stats().compilations, warm.compilations);
  EXPECT_EQ(engine.stats().captures, warm.captures);
  run({2, 3, 8, 21});
  EXPECT_EQ(engine.stats().compilations, warm.compilations + 1);

  for (const Shape& shape :
       std::vector<Shape>{{1, 3, 8, 49}, {1, 3, 8, 15}, {5, 3, 8, 16}, {1, 3, 9, 16}}) {
    EXPECT_TRUE(fails(ErrorCode::invalid_argument, "outside its declared range 1x3x8x16:4x3x8x48",
                      [&] { run(shape); }));
  }
}

TEST_P(EngineOn, AFixedBatchWhoseOutputLosesItsRowsTakesOnlyTensors) {
  ModelBuilder model;
  model.output(
      "y", model.node("Flatten", {model.input("x", {2, 3, 4, 5})}, {{"axis", std::int64_t{2}}}));
  const Engine engine = load(model, {});
  const NamedTensors inputs = {{"x", random_tensor({2, 3, 4, 5}, 1)}};
  expect_reference(save(model), inputs, engine.infer(inputs));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "'y' [6,20] has no row for each",
                    [&] { engine.infer(noise_frame(5, 4, 1)); }));
}

TEST_P(EngineOn, BadRangesAreRefused) {
  const auto refused = [&](std::string_view text, const ModelOptions& options) {
    return fails(ErrorCode::invalid_argument, text, [&] { load(open_convolutions(), options); });
  };
  const ShapeRange range{{1, 3, 8, 16}, {4, 3, 8, 48}};
  EXPECT_TRUE(refused("least of each side first", {.ranges = {{"x", {range.most, range.least}}}}));
  EXPECT_TRUE(refused("[?,3,?,?]", {.ranges = {{"x", {{1, 1, 8, 8}, range.most}}}}));
  EXPECT_TRUE(refused("no input 'z'", {.ranges = {{"z", range}}}));
  EXPECT_TRUE(
      refused("declared range", {.shapes = {{"x", {1, 3, 8, 8}}}, .ranges = {{"x", range}}}));
  EXPECT_TRUE(
      refused("declared range", {.input = {.width = 64, .height = 8}, .ranges = {{"x", range}}}));
  EXPECT_TRUE(refused("-1 bytes", {.shape_cache_bytes = -1}));
}

TEST_P(EngineOn, ASizeThatAPyramidCannotTakeIsRefusedWithOneThatItCan) {
  ModelBuilder model;
  const auto x = model.input("x", {-1, 3, -1, -1});
  const Shape window{4, 4};
  const auto coarse = model.node("MaxPool", {x}, {{"kernel_shape", window}, {"strides", window}});
  const auto scales = model.constant(tensor_of<float>(DataType::float32, {4}, {1, 1, 4, 4}));
  model.output("y", model.node("Add", {x, model.node("Resize", {coarse, "", scales})}));
  const auto refused = [&](std::string_view text, const ModelOptions& options) {
    return fails(ErrorCode::invalid_argument, text, [&] { load(model, options); });
  };
  EXPECT_TRUE(refused("can take [1,3,32,64]", {.shapes = {{"x", {1, 3, 30, 64}}}}));
  EXPECT_TRUE(refused("can take [1,3,32,64]", {.input = {.width = 50, .height = 32}}));
  EXPECT_TRUE(refused("multiples of 32", {.ranges = {{"x", {{1, 3, 8, 30}, {2, 3, 8, 64}}}}}));
  EXPECT_THAT(inspect(save(model), {.input = {.width = 50, .height = 32}}).why_no_frames,
              testing::HasSubstr("cannot take the shape [1,3,32,50]"));
}

TEST_P(EngineOn, ShapesShareTheirWeightsAndActivations) {
  const auto path = save(open_convolutions());
  const InputOptions lines{.resize = Resize::fit_height};
  const Engine one = runtime_->load(
      path, {.name = "one", .max_batch = 2, .input = lines, .shapes = {{"x", {1, 3, 8, 48}}}});
  const Engine many = runtime_->load(
      path, {.name = "many", .input = lines, .ranges = {{"x", {{1, 3, 8, 16}, {2, 3, 8, 48}}}}});
  many.infer({{"x", random_tensor({1, 3, 8, 40}, 1)}});
  EXPECT_EQ(many.stats().compilations, 4);
  EXPECT_GT(use_of(*runtime_, "one", MemoryPurpose::activations).bytes, 0);
  for (const MemoryPurpose purpose : {MemoryPurpose::weights, MemoryPurpose::activations}) {
    EXPECT_EQ(use_of(*runtime_, "many", purpose).bytes, use_of(*runtime_, "one", purpose).bytes)
        << to_string(purpose);
  }
}

TEST_P(EngineOn, ShapesThatComeAndGoLeaveRunningOnesRight) {
  const auto path = save(open_convolutions());
  const Engine engine = runtime_->load(
      path, {.max_batch = 1, .shapes = {{"x", {1, 3, 16, 16}}}, .shape_cache_bytes = 0});
  const NamedTensors steady = {{"x", random_tensor({1, 3, 16, 16}, 1)}};
  const Tensor first = engine.infer(steady).outputs.at("y");
  {
    const auto traffic = [&](const std::stop_token& stop) {
      while (!stop.stop_requested())
        ASSERT_EQ(relative_error(engine.infer(steady).outputs.at("y"), first), 0);
    };
    const std::jthread callers[] = {std::jthread(traffic), std::jthread(traffic)};
    for (const int side : {8, 24, 8}) {
      const NamedTensors inputs = {{"x", random_tensor({1, 3, side, side}, side)}};
      expect_reference(path, inputs, engine.infer(inputs));
    }
  }
  EXPECT_EQ(engine.stats().compilations, 4);
  EXPECT_EQ(engine.stats().cached_shapes, 1);
}

}  // namespace
}  // namespace framewell::test
