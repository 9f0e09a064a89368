#include "core/fail.hpp"
#include "engine/fake_gpus.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;
using Sharing = OnFakeGpus;

ModelBuilder times(float factor) {
  ModelBuilder model;
  model.output("y", model.node("Mul", {model.input("x", {-1, 4}), model.scalar(factor)}), {-1, 4});
  return model;
}

const NamedTensors ones{{"x", random_tensor({1, 4}, 0, 1, 1)}};

float factor_of(const Result& result) { return result.outputs.at("y").floats()[0]; }

TEST_F(Sharing, TwelveLoadsAtOncePayForOneAndBatchTogether) {
  start(1);
  std::atomic<int> compilations = 0;
  backend().on_compile = [&](const Compilation&) { ++compilations; };
  std::vector<std::future<Engine>> loads(12);
  for (auto& each : loads) {
    each = std::async([&] { return runtime().load(path_, {.max_batch = 16, .head = Head::raw}); });
  }
  for (auto& each : loads) engines_.push_back(each.get());
  EXPECT_EQ(compilations, 1);
  EXPECT_LT(runtime().memory().gpu.bytes, 2 * FakeBackend::program_bytes);

  hold_batches();
  for (int slot = 0; slot < 2; ++slot) run_and_hold(engines_[slot]);
  std::vector<std::future<Result>> futures;
  futures.reserve(engines_.size());
  for (const Engine& engine : engines_) futures.push_back(engine.submit(frame_));
  gate_.open();
  for (auto& future : futures) EXPECT_EQ(future.get().timing.batch, 12);
  engines_.clear();
  EXPECT_EQ(runtime().memory().gpu.bytes, 0);
}

TEST_F(Sharing, OtherOptionsOrLabelsMakeAnotherModel) {
  start(1);
  int compilations = 0;
  backend().on_compile = [&](const Compilation&) { ++compilations; };
  for (const ModelOptions& options : std::vector<ModelOptions>{{},
                                                               {.max_batch = 2},
                                                               {.precision = Precision::float32},
                                                               {.input = {.scale = 1}},
                                                               {.input = {.padding = 1}},
                                                               {.input = {.mean = {{1, 2, 3}}}},
                                                               {.input = {.mean = {{1, 2, 4}}}}}) {
    load("fake", options);
    load("fake", options);
    EXPECT_EQ(compilations, engines_.size() / 2);
  }
  const auto classifier = relu_model({-1, 3, 1, 1}).save(folder_.path() / "classifier.onnx");
  for (const std::string last : {"cat", "dog"}) {
    const auto labels = folder_.write("labels.txt", "ant\nbee\n" + last);
    engines_.push_back(
        runtime().load(classifier, {.head = Head::classification, .labels = labels}));
    EXPECT_EQ(engines_.back().info().labels.at(2), last);
  }
}

TEST_F(Sharing, AnEngineThatGoesWaitsForItsOwnCallbacksThoughOthersShareItsModel) {
  start(1);
  load("fake");
  std::optional<Engine> second = runtime().load(path_, {.name = "fake", .head = Head::raw});
  hold_batches();
  bool answered = false;
  second->submit(frame_, {}, [&](const Result&) { answered = true; });
  auto gone = std::async(std::launch::async, [&] { second.reset(); });
  EXPECT_EQ(gone.wait_for(30ms), std::future_status::timeout);
  gate_.open();
  gone.get();
  EXPECT_TRUE(answered);
}

TEST_F(Sharing, AnAllocationThatFailsAnywhereInAReloadLeavesTheOldModelAndNothingElse) {
  start(2);
  const Engine& engine = load("fake");
  const std::int64_t before = runtime().memory().gpu.bytes + runtime().memory().pinned.bytes;
  int failures = 0;
  for (;; ++failures) {
    gpu(1).allocations_left = failures;
    try {
      engine.reload(path_, {.max_batch = 2, .head = Head::raw});
      break;
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::out_of_memory) << error.what();
    }
    ASSERT_EQ(runtime().memory().gpu.bytes + runtime().memory().pinned.bytes, before);
    ASSERT_EQ(engine.stats().max_batch, 8);
  }
  EXPECT_GT(failures, 2);
  EXPECT_EQ(engine.stats().max_batch, 2);
}

TEST_P(EngineOn, AReloadUnderTrafficLosesNoRequestAndEachCallerSeesOneSwitch) {
  const Engine engine = load(times(1), {.max_batch = 4});
  const Engine bystander = runtime_->load(folder_.path() / "model.onnx", {.max_batch = 4});
  std::atomic<int> answered = 0;
  std::vector<std::jthread> callers(4);
  for (auto& caller : callers) {
    caller = std::jthread([&](const std::stop_token& stop) {
      for (float last = 1; !stop.stop_requested(); ++answered) {
        const float factor = factor_of(engine.infer(ones));
        EXPECT_GE(factor, std::exchange(last, factor));
      }
    });
  }
  for (const float factor : {2.0F, 3.0F, 4.0F}) {
    engine.reload(save(times(factor)));
    EXPECT_EQ(factor_of(engine.infer(ones)), factor);
    ++answered;
  }
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "broken.onnx",
                    [&] { engine.reload(folder_.write("broken.onnx", "half a download")); }));
  callers.clear();
  const Traffic traffic = runtime_->health().models.at(0).traffic;
  EXPECT_EQ(traffic.answered, answered);
  EXPECT_THAT(traffic.errors, testing::IsEmpty());
  EXPECT_EQ(factor_of(engine.infer(ones)), 4);
  EXPECT_EQ(engine.stats().max_batch, 4);
  EXPECT_EQ(factor_of(bystander.infer(ones)), 1);
}

TEST_P(EngineOn, AReloadKeepsTheNameAndAResultKeepsItsOwnModel) {
  const Engine engine = load(times(1), {});
  const Result old = engine.infer(ones);
  engine.reload(relu_model({-1, 5}).save(folder_.path() / "version 2.onnx"));
  EXPECT_EQ(engine.info().name, "model");
  EXPECT_EQ(engine.info().inputs.at(0).shape.at(1), 5);
  EXPECT_EQ(old.model->inputs.at(0).shape.at(1), 4);
}

TEST_P(EngineOn, ACallbackCannotReloadItsOwnEngine) {
  const Engine engine = load(times(1), {});
  std::promise<bool> refused;
  engine.submit(ones, {}, [&](const Result&) {
    refused.set_value(
        fails(ErrorCode::invalid_argument, "cannot wait", [&] { engine.reload(save(times(2))); }));
  });
  EXPECT_TRUE(refused.get_future().get());
}

TEST_F(Sharing, ACallbackCannotReloadFromARefusalOrWhileItsModelIsReplaced) {
  start(1);
  const Engine& engine = load("fake");
  std::atomic<int> refused = 0;
  const auto try_reload = [&](const Result&) {
    gate_.pass();
    if (fails(ErrorCode::invalid_argument, "cannot wait", [&] { engine.reload(path_); })) ++refused;
  };
  engine.submit(Frame(), {}, try_reload);
  EXPECT_EQ(refused, 1);

  gate_.shut();
  engine.submit(frame_, {}, try_reload);
  std::jthread reloader([&] { engine.reload(path_, {.max_batch = 2, .head = Head::raw}); });
  while (engine.stats().max_batch != 2) std::this_thread::yield();
  gate_.open();
  reloader.join();
  EXPECT_EQ(refused, 2);
}

TEST_F(Sharing, AReloadWithOptionsKeepsTheNameAndTheCountsUnlessItGivesAnother) {
  start(1);
  const Engine& engine = load("door");
  engine.infer(frame_);
  engine.reload(path_, {.max_batch = 2, .head = Head::raw});
  EXPECT_EQ(engine.info().name, "door");
  EXPECT_EQ(runtime().health().models.at(0).traffic.answered, 1);
  engine.reload(path_, {.name = "gate", .head = Head::raw});
  EXPECT_EQ(engine.info().name, "gate");
}

}  // namespace
}  // namespace framewell::test
