#include <cmath>

#include "engine/fixtures.hpp"

namespace framewell::test {
namespace {

const Correction wide_lens{
    .lens = Lens{52, 52, 31.5, 23.5, {-0.3, 0.1}}, .width = 64, .height = 48};

TEST_P(EngineOn, CorrectedAndPlainFramesShareABatchAndABadOneIsRefusedAlone) {
  const Engine engine = load(relu_model({-1, 3, 32, 32}), {.max_batch = 4, .head = Head::raw});
  const Frame frame = noise_frame(128, 96, 1);
  const std::vector<Correction> corrections{
      {}, wide_lens, {.perspective = Quad{{{{30, 10}, {100, 10}, {140, 90}, {0, 90}}}}}};
  Correction bad = wide_lens;
  bad.lens.value().coefficients[0] = NAN;

  occupy_slots(engine, frame);
  std::future<Result> refused = engine.submit(frame, {.correction = bad});
  std::vector<std::future<Result>> futures;
  futures.reserve(corrections.size());
  for (const Correction& correction : corrections) {
    futures.push_back(engine.submit(frame, {.correction = correction}));
  }
  gate_.open();
  EXPECT_EQ(outcome(refused), ErrorCode::invalid_argument);
  for (std::size_t index = 0; index < futures.size(); ++index) {
    const Result result = futures[index].get();
    const Tensor& seen = result.outputs.at("y");
    EXPECT_EQ(result.timing.batch, 3);
    EXPECT_LT(relative_error(seen, engine.prepare(frame, {}, corrections[index])), tolerance());
    EXPECT_EQ(relative_error(seen, engine.prepare(frame)) > 0.1, index > 0);
  }
}

TEST_P(EngineOn, BoxesOfACorrectedFrameComeBackInItsOwnPixels) {
  // Whatever it is shown, it finds one box of 48x32 in the middle.
  ModelBuilder model;
  const auto mean = model.node("ReduceMean", {model.input("x", {1, 3, 48, 64})},
                               {{"axes", Shape{1, 2, 3}}, {"keepdims", std::int64_t{0}}});
  constexpr int cells = 63;
  const Tensor found = Tensor::make(DataType::float32, {1, 5, cells}, [](std::span<std::byte> to) {
    const std::array<float, 5> box{32, 24, 48, 32, 0.9F};
    auto* values = reinterpret_cast<float*>(to.data());
    for (int index = 0; index < 5 * cells; ++index) values[index] = box[index / cells];
  });
  const auto nothing = model.node("Mul", {mean, model.scalar(0)});
  model.output("y", model.node("Add", {nothing, model.constant(found)}), {1, 5, cells});
  const Engine engine = load(model, {.max_batch = 1, .head = Head::yolov8});

  const Result result = engine.infer(noise_frame(128, 96, 1), {.correction = wide_lens});
  ASSERT_EQ(result.detections.size(), 1);
  // The middle of each edge reaches furthest.
  const auto bent = [](double pixels) {
    const double squared = std::pow(pixels / 52, 2);
    return 2 * pixels * (1 - 0.3 * squared + 0.1 * squared * squared);
  };
  const Box& box = result.detections[0].box;
  EXPECT_NEAR(box.left, 64 - bent(24), 0.01);
  EXPECT_NEAR(box.right, 64 + bent(24), 0.01);
  EXPECT_NEAR(box.top, 48 - bent(16), 0.01);
  EXPECT_NEAR(box.bottom, 48 + bent(16), 0.01);
}

}  // namespace
}  // namespace framewell::test
