#include "engine/fake_backend.hpp"

#include <atomic>
#include <random>
#include <set>
#include <thread>

#include "core/fail.hpp"
#include "engine/fake_runtime.hpp"
#include "engine/fixtures.hpp"
#include "engine/loaded_model.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Pair;
using FakeRun = FakeBackend::Run;

class EngineWithFake : public testing::Test {
 protected:
  void TearDown() override { gate_.open(); }

  void start(ModelOptions options, const Shape& shape = {-1, 3, 4, 4}) {
    options.head = Head::raw;
    const Model model = read_model(relu_model(shape).save(folder_.path() / "fake.onnx"), options);
    const Venue venue{backend_, "fake", std::make_shared<Admission>(admitted_by_, 3)};
    engine_ = std::make_unique<LoadedModel>(model, options, std::span(&venue, 1),
                                            board_.model("fake"), Log(log_.sink(), LogLevel::info));
  }

  template <typename Input>
  std::future<Result> submit(const Input& input, const RequestOptions& options = {}) {
    const auto promise = std::make_shared<std::promise<Result>>();
    engine_->submit(input, options, Loan::for_this_call,
                    [promise](Result result) { promise->set_value(std::move(result)); });
    return promise->get_future();
  }

  static NamedTensors rows(std::int64_t count, unsigned seed, std::int64_t width = 4) {
    return {{"x", random_tensor({count, 3, 4, width}, seed)}};
  }

  static std::optional<ErrorCode> code_of(std::future<Result>& future) {
    const Result result = future.get();
    return result.error ? std::optional(result.error->code()) : std::nullopt;
  }

  /// Holds both slots inside a run, which goes on to `then` once the gate opens.
  std::vector<std::future<Result>> occupy_slots(const std::function<void()>& then = [] {}) {
    gate_.shut();
    backend_->on_run = [this, then](const FakeRun&) {
      gate_.pass();
      then();
    };
    std::vector<std::future<Result>> running;
    for (int slot = 1; slot <= 2; ++slot) {
      running.push_back(submit(frame_));
      gate_.wait_until_holding(slot);
    }
    return running;
  }

  TempFolder folder_;
  LogLines log_;
  Gate gate_;
  const Frame frame_ = noise_frame(4, 4, 0);
  std::shared_ptr<FakeBackend> backend_ = std::make_shared<FakeBackend>();
  std::shared_ptr<Device> admitted_by_ = backend_->host;
  health::Board board_{{}, [] { return std::vector<DeviceHealth>(); }, {}};
  std::unique_ptr<LoadedModel> engine_;
};

TEST_F(EngineWithFake, WarmsEveryBucketSlotAndKind) {
  std::set<FakeRun> runs;
  backend_->on_run = [&](const FakeRun& run) { runs.insert(run); };
  std::vector<int> reported;
  start({.max_batch = 6, .on_warmup = [&](const WarmupStep& step) {
           EXPECT_EQ(step.index, std::ssize(reported));
           EXPECT_EQ(step.count, 4);
           EXPECT_GT(step.first_ms, 0);
           EXPECT_GT(step.steady_ms, 0);
           reported.push_back(step.batch);
         }});
  EXPECT_THAT(reported, ElementsAre(1, 2, 4, 6));
  EXPECT_EQ(runs.size(), 4 * 2 * 2);
  EXPECT_EQ(engine_->stats().warmup.size(), 4);
  EXPECT_EQ(engine_->stats().max_batch, 6);
}

TEST_F(EngineWithFake, AFailedWarmupFailsTheLoadAndLeavesNothing) {
  backend_->on_run = [](const FakeRun& run) {
    if (run == FakeRun{1, false, 4}) fail(ErrorCode::out_of_memory, "no room");
  };
  EXPECT_TRUE(fails(ErrorCode::out_of_memory, "fake failed its warm-up at [1,3,4,4]: no room",
                    [&] { start({}); }));
  backend_->on_run = [](const FakeRun&) { fail(ErrorCode::deadline_exceeded, "stuck"); };
  EXPECT_TRUE(fails(ErrorCode::device_lost, "stuck", [&] { start({}); }));
  EXPECT_GT(backend_->ledger->report().host.peak_bytes, 0);
  EXPECT_EQ(backend_->ledger->report().host.bytes, 0);
}

TEST_F(EngineWithFake, RunsSinglyWhereABatchDisagreesWithSoloRuns) {
  backend_->mixes_rows = true;
  start({});
  EXPECT_EQ(log_.count(LogLevel::warning, "runs singly"), 1);
  EXPECT_EQ(engine_->stats().max_batch, 1);
  const NamedTensors inputs = rows(5, 1);
  EXPECT_EQ(relative_error(submit(inputs).get().outputs.at("y"), inputs.at("x")), 0);
}

TEST_F(EngineWithFake, BatchesAcrossCallersButNotAcrossKinds) {
  start({.max_batch = 4});
  const auto running = occupy_slots();
  const NamedTensors three = rows(3, 1);
  const NamedTensors five = rows(5, 2);
  auto first = submit(three);
  auto narrow = submit(noise_frame(5, 4, 0));
  auto second = submit(five);
  auto wide = submit(noise_frame(9, 4, 0));
  EXPECT_EQ(engine_->stats().in_flight, 6);
  gate_.open();

  EXPECT_EQ(relative_error(first.get().outputs.at("y"), three.at("x")), 0);
  EXPECT_EQ(relative_error(second.get().outputs.at("y"), five.at("x")), 0);
  EXPECT_EQ(narrow.get().classes.at(0).class_id, 5);
  EXPECT_EQ(wide.get().classes.at(0).class_id, 9);
  for (const auto& future : running) future.wait();
  EXPECT_THAT(engine_->stats().batches, ElementsAre(Pair(1, 2), Pair(2, 1), Pair(4, 2)));
}

TEST_F(EngineWithFake, AListLongerThanTheQueueIsFedInBoundedParts) {
  std::vector<Frame> frames;
  for (int width = 1; width <= 200; ++width) frames.push_back(noise_frame(width, 1, 0));
  for (const int max_queue : {1, 3, 10, 4096}) {
    backend_->on_run = [](const FakeRun&) {};
    start({.max_batch = 4, .max_queue = max_queue});
    backend_->on_run = [&](const FakeRun&) { EXPECT_LE(engine_->stats().in_flight, 12); };
    const std::vector<Result> results = engine_->infer(frames, {});
    for (int i = 0; i < 200; ++i) ASSERT_EQ(results.at(i).classes.at(0).class_id, i + 1);
    EXPECT_EQ(engine_->stats().batches.rbegin()->first, std::min(max_queue, 4));
  }
}

TEST_F(EngineWithFake, DeadlinesExpireWhileEverySlotIsBusy) {
  start({});
  const auto running = occupy_slots();
  auto patient = submit(frame_, {.deadline = std::chrono::nanoseconds::max()});
  auto later = submit(frame_, {.deadline = 1h});
  const Result hasty = submit(rows(3, 1), {.deadline = 20ms}).get();
  EXPECT_EQ(hasty.error.value().code(), ErrorCode::deadline_exceeded);
  EXPECT_GE(hasty.timing.total_ms, 20);
  gate_.open();
  EXPECT_EQ(code_of(patient), std::nullopt);
  EXPECT_EQ(code_of(later), std::nullopt);
}

TEST_F(EngineWithFake, AFailedLaunchIsAnErrorAndNeverTheLastOutput) {
  start({.max_batch = 2});
  ASSERT_FALSE(submit(rows(1, 1)).get().error);
  std::atomic<int> runs = 0;
  backend_->on_run = [&](const FakeRun&) {
    if (++runs <= 2) throw std::runtime_error("the launch failed");
  };
  for (const int count : {1, 7}) {
    const Result result = submit(rows(count, 2)).get();
    EXPECT_STREQ(result.error.value().what(), "the launch failed");
    EXPECT_TRUE(result.outputs.empty());
    EXPECT_EQ(engine_->stats().in_flight, 0);
  }
  EXPECT_FALSE(submit(rows(7, 3)).get().error);
  EXPECT_EQ(engine_->stats().failed, 2);
}

TEST_F(EngineWithFake, ALostOrHungDeviceFailsAllThatWaitsOrComesLater) {
  for (const ErrorCode cause : {ErrorCode::device_lost, ErrorCode::deadline_exceeded}) {
    backend_->on_run = [](const FakeRun&) {};
    start({});
    std::atomic<int> runs = 0;
    auto requests = occupy_slots([&] {
      ++runs;
      fail(cause, "stuck");
    });
    requests.push_back(submit(rows(20, 1)));
    requests.push_back(submit(frame_));
    gate_.open();
    for (auto& request : requests) EXPECT_EQ(code_of(request), ErrorCode::device_lost);
    auto later = submit(frame_);
    EXPECT_EQ(code_of(later), ErrorCode::device_lost);
    EXPECT_EQ(engine_->stats().in_flight, 0);
    engine_.reset();
    EXPECT_EQ(runs, 2);
  }
}

TEST_F(EngineWithFake, WhatIsLentOnTheHostIsCopiedWhereALostGpuCouldAnswerInMidBatch) {
  const std::vector<float> lent(48, 1);
  const NamedTensors inputs{{"x", Tensor({.shape = {1, 3, 4, 4}, .data = lent.data()})}};
  for (const bool by_gpu : {false, true}) {
    // As with ONNX Runtime's GPU providers, whose input stays on the host.
    if (by_gpu) admitted_by_ = std::make_shared<FakeGpu>(0, backend_->ledger);
    start({});
    engine_->submit(inputs, {}, Loan::until_released, [](const Result&) {});
    engine_.reset();
    EXPECT_EQ(backend_->last_tensor != lent.data(), by_gpu);
  }
}

TEST_F(EngineWithFake, ACallbackMayThrow) {
  start({});
  for (const Frame& frame : {frame_, frame_, frame_, Frame()}) {
    engine_->submit(frame, {}, Loan::for_this_call, [](const Result&) { throw 1; });
  }
  EXPECT_FALSE(submit(frame_).get().error);
  engine_.reset();
  EXPECT_EQ(log_.count(LogLevel::warning, "callback"), 4);
}

TEST_F(EngineWithFake, AnswersWhatItHoldsWhenDroppedInItsOwnCallback) {
  start({.max_batch = 1});
  auto requests = occupy_slots();
  std::promise<void> dropped;
  engine_->submit(frame_, {}, Loan::for_this_call, [&](const Result&) {
    engine_.reset();
    dropped.set_value();
  });
  for (int i = 0; i < 10; ++i) requests.push_back(submit(frame_, {.deadline = 1h}));
  gate_.open();
  dropped.get_future().wait();
  for (auto& request : requests) EXPECT_EQ(code_of(request), std::nullopt);
  EXPECT_EQ(backend_->ledger->report().host.bytes, 0);
}

TEST_F(EngineWithFake, ANewShapeIsCompiledOnceAndStallsNeitherItsCallerNorOtherShapes) {
  start({}, {-1, 3, 4, -1});
  EXPECT_EQ(log_.count(LogLevel::info, "not warmed up"), 1);
  gate_.shut();
  backend_->on_compile = [&](const Compilation& compilation) {
    if (compilation.inputs[0][3] == 50) gate_.pass();
  };
  std::vector<std::future<Result>> slow;
  for (int count = 1; count <= 9; ++count) slow.push_back(submit(rows(count, count, 50)));
  gate_.wait_until_holding(1);
  for (int width = 1; width <= 3; ++width) EXPECT_FALSE(submit(rows(1, 1, width)).get().error);
  auto hasty = submit(rows(1, 1, 50), {.deadline = 5ms});
  EXPECT_EQ(code_of(hasty), ErrorCode::deadline_exceeded);
  gate_.open();
  for (int count = 1; count <= 9; ++count) {
    EXPECT_EQ(relative_error(slow[count - 1].get().outputs.at("y"), rows(count, count, 50).at("x")),
              0);
  }
  EXPECT_EQ(engine_->stats().compilations, 4);
}

TEST_F(EngineWithFake, RequestsThatWaitForAShapeFillTheQueueAndAreAnsweredAtTheEnd) {
  start({.max_queue = 2}, {-1, 3, 4, -1});
  gate_.shut();
  backend_->on_compile = [&](const Compilation&) { gate_.pass(); };
  auto first = submit(rows(1, 1, 5));
  auto second = submit(rows(1, 1, 6));
  auto third = submit(rows(1, 1, 7));
  EXPECT_EQ(code_of(third), ErrorCode::queue_full);
  gate_.wait_until_holding(2);
  const std::jthread closer([&] { engine_.reset(); });
  gate_.open();
  EXPECT_EQ(code_of(first), std::nullopt);
  EXPECT_EQ(code_of(second), std::nullopt);
}

TEST_F(EngineWithFake, ARangeIsWarmedInStepsWithTheLargestCompiledFirst) {
  std::mutex mutex;
  std::vector<std::int64_t> widths;
  backend_->on_compile = [&](const Compilation& compilation) {
    const std::lock_guard lock(mutex);
    widths.push_back(compilation.inputs[0][3]);
    EXPECT_THAT(compilation.buckets, ElementsAre(1, 2, 3));
  };
  start({.ranges = {{"x", {{1, 3, 4, 32}, {3, 3, 4, 256}}}}}, {-1, 3, 4, -1});
  EXPECT_EQ(widths.front(), 256);
  EXPECT_THAT(widths, testing::UnorderedElementsAre(32, 64, 96, 128, 192, 256));
  EXPECT_EQ(engine_->stats().warmup.size(), 6 * 3);
  EXPECT_EQ(engine_->stats().max_batch, 3);
}

TEST_F(EngineWithFake, TheCacheOfShapesMakesRoomWhenMemoryRunsOut) {
  start({}, {-1, 3, 4, -1});
  EXPECT_FALSE(submit(rows(1, 1, 1)).get().error);
  backend_->on_compile = [&](const Compilation&) {
    if (engine_->stats().cached_shapes > 0) fail(ErrorCode::out_of_memory, "no room");
  };
  EXPECT_FALSE(submit(rows(1, 1, 2)).get().error);
  EXPECT_EQ(engine_->stats().cached_shapes, 1);
}

TEST_F(EngineWithFake, KeepsTheLoadedShapeAndAsManyRecentOthersAsFitItsBudget) {
  constexpr int kept = 3;
  constexpr std::int64_t budget = FakeBackend::program_bytes * (2 * kept + 1) / 2;
  start({.shapes = {{"x", {2, 3, 4, 100}}}, .shape_cache_bytes = budget}, {-1, 3, 4, -1});
  const auto compiles = [&](int width) {
    const std::int64_t before = engine_->stats().compilations;
    EXPECT_FALSE(submit(rows(1, 1, width)).get().error);
    return engine_->stats().compilations > before;
  };
  for (int width = 1; width <= kept; ++width) EXPECT_TRUE(compiles(width));
  EXPECT_FALSE(compiles(1));
  EXPECT_TRUE(compiles(kept + 1));
  EXPECT_FALSE(compiles(1));
  EXPECT_FALSE(compiles(100));
  EXPECT_TRUE(compiles(2));
  EXPECT_EQ(engine_->stats().cached_shapes, kept);
  EXPECT_LE(engine_->stats().cached_shape_bytes, budget);
  EXPECT_EQ(engine_->stats().captures, engine_->stats().compilations);
}

TEST_F(EngineWithFake, ShapesDoNotEvictEachOtherOverWhatTheyShare) {
  backend_->shared = {{this, 100 * FakeBackend::program_bytes}};
  start({.shape_cache_bytes = 10 * FakeBackend::program_bytes}, {-1, 3, 4, -1});
  for (const int width : {1, 2, 1, 2}) EXPECT_FALSE(submit(rows(1, 1, width)).get().error);
  EXPECT_EQ(engine_->stats().compilations, 2);
}

TEST_F(EngineWithFake, WhatALoadedShapeHoldsAfterAnotherCompilationIsNoCostOfTheCache) {
  start({.shapes = {{"x", {1, 3, 4, 100}}}}, {-1, 3, 4, -1});
  backend_->shared = {{this, 100 * FakeBackend::program_bytes}};
  EXPECT_FALSE(submit(rows(1, 1, 1)).get().error);
  EXPECT_LT(engine_->stats().cached_shape_bytes, 2 * FakeBackend::program_bytes);
}

TEST_F(EngineWithFake, TheCacheOfShapesMakesRoomForAWarmupToo) {
  start({}, {-1, 3, 4, -1});
  EXPECT_FALSE(submit(rows(1, 1, 1)).get().error);
  backend_->on_run = [&](const FakeRun&) {
    if (engine_->stats().compilations == 1 && engine_->stats().cached_shapes > 0) {
      fail(ErrorCode::out_of_memory, "no room");
    }
  };
  EXPECT_FALSE(submit(rows(1, 1, 2)).get().error);
}

TEST_F(EngineWithFake, AStepOfARangeThatTheModelCannotTakeIsLeftOut) {
  backend_->on_compile = [](const Compilation& compilation) {
    if (compilation.inputs[0][3] % 64 != 0) fail(ErrorCode::invalid_model, "do not broadcast");
  };
  start({.ranges = {{"x", {{1, 3, 4, 320}, {2, 3, 4, 640}}}}}, {-1, 3, 4, -1});
  EXPECT_EQ(engine_->stats().compilations, 2);
  EXPECT_EQ(log_.count(LogLevel::info, "not warmed up at [1,3,4,480]"), 1);
  EXPECT_FALSE(submit(rows(2, 1, 384)).get().error);
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "do not broadcast", [&] {
    start({.ranges = {{"x", {{1, 3, 4, 300}, {2, 3, 4, 640}}}}}, {-1, 3, 4, -1});
  }));
}

TEST_F(EngineWithFake, ShapesThatComeAndGoAmongManyCallersAreAllAnswered) {
  start({.max_batch = 3, .shape_cache_bytes = 3 * FakeBackend::program_bytes}, {-1, 3, 4, -1});
  constexpr int callers = 4;
  constexpr int each = 60;
  const auto call = [&](int seed) {
    std::minstd_rand random(seed);
    std::vector<std::pair<NamedTensors, std::future<Result>>> sent;
    for (int index = 0; index < each; ++index) {
      const NamedTensors inputs = rows(1 + random() % 4, index, 1 + random() % 9);
      sent.emplace_back(inputs, submit(inputs, {.deadline = index % 3 == 0 ? 200us : 1h}));
      if (index % 8 == 0) sent.back().second.wait();
    }
    for (auto& [inputs, future] : sent) {
      const Result result = future.get();
      if (result.error) {
        EXPECT_EQ(result.error->code(), ErrorCode::deadline_exceeded);
      } else {
        EXPECT_EQ(relative_error(result.outputs.at("y"), inputs.at("x")), 0);
      }
    }
  };
  std::vector<std::jthread> threads;
  for (int seed = 1; seed <= callers; ++seed) threads.emplace_back(call, seed);
  threads.clear();
  const EngineStats stats = engine_->stats();
  EXPECT_EQ(stats.in_flight, 0);
  EXPECT_EQ(stats.answered + stats.failed, callers * each);
  EXPECT_LE(stats.failed, callers * each / 3);
  EXPECT_LE(stats.cached_shapes, 2);
  engine_.reset();
  EXPECT_EQ(backend_->ledger->report().host.bytes, 0);
}

TEST_F(EngineWithFake, ACallbackMayDropTheEngineWhileAnotherShapeCompiles) {
  start({}, {-1, 3, 4, -1});
  gate_.shut();
  backend_->on_compile = [&](const Compilation& compilation) {
    if (compilation.inputs[0][3] == 50) gate_.pass();
  };
  auto slow = submit(rows(2, 1, 50));
  gate_.wait_until_holding(1);
  std::promise<void> sent;
  std::promise<void> dropped;
  engine_->submit(rows(1, 1), {}, Loan::for_this_call, [&](const Result&) {
    sent.get_future().wait();
    engine_.reset();
    dropped.set_value();
  });
  sent.set_value();
  dropped.get_future().wait();
  gate_.open();
  EXPECT_EQ(relative_error(slow.get().outputs.at("y"), rows(2, 1, 50).at("x")), 0);
}

TEST_F(EngineWithFake, AShapeThatFailedToCompileIsTriedAgain) {
  start({}, {-1, 3, 4, -1});
  backend_->on_compile = [](const Compilation&) { fail(ErrorCode::out_of_memory, "no room"); };
  auto refused = submit(rows(1, 1));
  EXPECT_EQ(code_of(refused), ErrorCode::out_of_memory);
  EXPECT_EQ(engine_->stats().in_flight, 0);
  backend_->on_compile = [](const Compilation&) {};
  EXPECT_FALSE(submit(rows(1, 1)).get().error);
}

}  // namespace
}  // namespace framewell::test
