#include <ctime>

#include "core/fail.hpp"
#include "engine/fake_gpus.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class UnderLoad : public OnFakeGpus {
 protected:
  int batches_in_flight() const { return runtime().health().devices.at(0).batches_in_flight; }
};

TEST_F(UnderLoad, FiftyThreadsThatWaitOnOneModelLeaveTheGpuToOthersAndUseNoCpu) {
  start(1);
  const Engine& crowded = load("crowded");
  const Engine& other = load("other");
  const NamedTensors tensors{{"x", random_tensor({1, 3, 4, 4}, 1)}};
  gate_.shut();
  backend().on_run = [&](const FakeBackend::Run& run) {
    if (run.frames) gate_.pass();
  };
  std::vector<std::jthread> callers(50);
  for (auto& caller : callers) caller = std::jthread([&] { crowded.infer(frame_); });
  gate_.wait_until_holding(2);
  while (crowded.stats().in_flight < 50) std::this_thread::yield();

  for (int i = 0; i < 10; ++i) EXPECT_EQ(other.infer(tensors).outputs.size(), 1);
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(200ms);
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 20) << "a waiter spins";
  EXPECT_EQ(crowded.stats().answered, 0);
  gate_.open();
}

TEST_F(UnderLoad, TheBoundHoldsAcrossModelsAndEachGetsItsTurns) {
  for (const int bound : {1, 3}) {
    engines_.clear();
    start(1, {.batches_in_flight = bound});
    for (const char* name : {"a", "b", "c", "d"}) load(name, {.max_batch = 2});
    std::atomic<int> running = 0;
    std::atomic<int> most = 0;
    gate_.shut();
    backend().on_run = [&](const FakeBackend::Run&) {
      const int now = ++running;
      for (int seen = most; now > seen && !most.compare_exchange_weak(seen, now);) continue;
      gate_.pass();
      --running;
    };
    std::vector<std::future<Result>> futures;
    for (const Engine& engine : engines_) {
      for (int i = 0; i < 50; ++i) futures.push_back(engine.submit(frame_));
    }
    gate_.wait_until_holding(bound);
    EXPECT_EQ(batches_in_flight(), bound);
    gate_.open();
    for (auto& future : futures) EXPECT_EQ(outcome(future), std::nullopt);
    EXPECT_EQ(most, bound);
  }
}

TEST(Admission, ServesByPriorityAndThenInTurn) {
  struct Client final : Admission::Client {
    int priority() const noexcept override { return rank; }
    void note_loss(const Error&) override {}

    int rank = 0;
  };
  Admission admission(make_host_device(nullptr), 1);
  std::array<Client, 5> clients;
  clients[3].rank = 1;
  std::optional<Admission::Permit> first(std::in_place, admission, clients[0]);
  std::vector<int> order;
  std::vector<std::jthread> threads;
  for (int index = 1; index < 5; ++index) {
    threads.emplace_back([&, index] {
      const Admission::Permit permit(admission, clients[index]);
      order.push_back(index);
    });
    while (admission.waiting() < index) std::this_thread::yield();
  }
  first.reset();
  threads.clear();
  EXPECT_THAT(order, ElementsAre(3, 1, 2, 4));
}

TEST_F(UnderLoad, AnUrgentRequestPassesAnotherModelsQueue) {
  start(1, {.batches_in_flight = 1});
  const Engine& bulk = load("bulk", {.max_batch = 1});
  const Engine& urgent = load("urgent");
  std::vector<bool> frames;
  gate_.shut();
  backend().on_run = [&](const FakeBackend::Run& run) {
    gate_.pass();
    frames.push_back(run.frames);
  };
  std::vector<std::future<Result>> futures;
  futures.push_back(run_and_hold(bulk));
  for (int i = 0; i < 3; ++i) futures.push_back(bulk.submit(frame_));
  const Admission& admission = *Runtime::Impl::of(runtime()).sites.front().admission;
  while (admission.waiting() < 1) std::this_thread::yield();
  futures.push_back(urgent.submit({{"x", random_tensor({1, 3, 4, 4}, 1)}}, {.priority = 1}));
  while (admission.waiting() < 2) std::this_thread::yield();
  gate_.open();
  for (auto& future : futures) future.get();
  EXPECT_THAT(frames, ElementsAre(true, false, true, true, true));
}

TEST_F(UnderLoad, OfTwentyRequestsForAQueueOfFourEachIsAnsweredRefusedOrExpired) {
  start(1);
  const Engine& engine = load("fake", {.max_queue = 4});
  hold_batches();
  std::vector<std::future<Result>> futures(2);
  for (auto& future : futures) future = run_and_hold(engine);
  for (int i = 0; i < 16; ++i) futures.push_back(engine.submit(frame_));
  // These two take the places of the last two that wait.
  futures.push_back(engine.submit(frame_, {.priority = 1}));
  const auto sent = Clock::now();
  futures.push_back(engine.submit(frame_, {.deadline = 30ms, .priority = 1}));
  EXPECT_EQ(outcome(futures[19]), ErrorCode::deadline_exceeded);
  EXPECT_GE(Clock::now() - sent, 30ms);
  for (int i = 4; i < 18; ++i) EXPECT_EQ(outcome(futures[i]), ErrorCode::queue_full) << i;
  gate_.open();
  for (const int i : {0, 1, 2, 3, 18}) EXPECT_EQ(outcome(futures[i]), std::nullopt) << i;

  const Traffic traffic = runtime().health().models.at(0).traffic;
  EXPECT_EQ(traffic.answered, 5);
  EXPECT_THAT(traffic.drops,
              ElementsAre(Pair(DropReason::deadline, 1), Pair(DropReason::queue_full, 14)));
  EXPECT_EQ(traffic.latency.total.count(), 5);
  EXPECT_EQ(engine.stats().in_flight, 0);
}

TEST_F(UnderLoad, WaitersFailByTheirDeadlinesWhileAKernelDoesNotEnd) {
  start(1);
  const Engine& engine = load("fake");
  hold_batches();
  auto first = run_and_hold(engine, {.deadline = 300ms});
  auto second = run_and_hold(engine);
  auto queued = engine.submit(frame_, {.deadline = 5ms});
  EXPECT_EQ(outcome(first), ErrorCode::deadline_exceeded);
  EXPECT_EQ(outcome(queued), ErrorCode::deadline_exceeded);
  EXPECT_EQ(engine.stats().in_flight, 1);
  gate_.open();
  EXPECT_EQ(outcome(second), std::nullopt);
  while (batches_in_flight() > 0) std::this_thread::yield();
  EXPECT_EQ(engine.stats().answered, 1);
  EXPECT_EQ(engine.stats().failed, 2);
}

TEST_F(UnderLoad, ABatchThatMayOutlastItsCallerReadsACopyOfWhatWasLent) {
  start(1);
  const Engine& engine = load("fake");
  const std::vector<float> lent(48, 1);
  const Tensor x({.shape = {1, 3, 4, 4}, .data = lent.data(), .location = {.gpu = 0}});
  engine.infer({{"x", x}});
  EXPECT_EQ(backend().last_tensor, lent.data());
  engine.infer({{"x", x}}, {.deadline = 1h});
  EXPECT_NE(backend().last_tensor, lent.data());
}

TEST_F(UnderLoad, WhatIsLateAlreadyIsNotCopiedAndTakesNobodysPlace) {
  start(1);
  const Engine& engine = load("fake", {.max_queue = 1});
  hold_batches();
  for (int slot = 0; slot < 2; ++slot) run_and_hold(engine);
  auto waiting = engine.submit(frame_);
  const std::int64_t allocations = runtime().memory().gpu.allocations;
  const std::vector<Frame> frames(5, frame_);
  for (const std::chrono::nanoseconds deadline : {0ns, std::chrono::nanoseconds::min()}) {
    for (const Result& result : engine.infer(frames, {.deadline = deadline, .priority = 1})) {
      EXPECT_EQ(result.error.value().code(), ErrorCode::deadline_exceeded);
    }
  }
  EXPECT_EQ(runtime().memory().gpu.allocations, allocations);
  gate_.open();
  EXPECT_EQ(outcome(waiting), std::nullopt);
  EXPECT_THAT(runtime().health().models.at(0).traffic.drops,
              ElementsAre(Pair(DropReason::deadline, 10)));
}

TEST_F(UnderLoad, AStickyErrorFailsEveryModelsWaitersAtOnceAndForGood) {
  for (const ErrorCode cause : {ErrorCode::device_lost, ErrorCode::deadline_exceeded}) {
    engines_.clear();
    held_ = 0;
    start(1);
    const Engine& stuck = load("stuck");
    const Engine& faulty = load("faulty");
    gate_.shut();
    backend().on_run = [&](const FakeBackend::Run& run) {
      if (!run.frames) fail(cause, "an illegal address");
      gate_.pass();
    };
    std::vector<std::future<Result>> futures(2);
    for (auto& future : futures) future = run_and_hold(stuck);
    for (int i = 0; i < 20; ++i) futures.push_back(stuck.submit(frame_));
    EXPECT_TRUE(runtime().ready());
    futures.push_back(faulty.submit({{"x", random_tensor({1, 3, 4, 4}, 1)}}));
    for (auto& future : futures) EXPECT_EQ(outcome(future), ErrorCode::device_lost);
    EXPECT_EQ(stuck.stats().in_flight, 0);

    gate_.open();
    EXPECT_TRUE(fails(ErrorCode::device_lost, "illegal address", [&] { stuck.infer(frame_); }));
    for (const char* name : {"stuck", "new"}) {
      EXPECT_TRUE(fails(ErrorCode::device_lost, "illegal address", [&] { load(name); })) << name;
    }
    EXPECT_FALSE(runtime().ready());
    EXPECT_FALSE(runtime().health().ready);
  }
}

TEST_F(UnderLoad, ALossThatNoRequestMetIsFoundToo) {
  std::promise<HealthEvent> heard;
  start(1, {.health = {.on_event = [&](const HealthEvent& event) { heard.set_value(event); }}});
  const Engine& engine = load("fake");
  hold_batches();
  auto waiting = run_and_hold(engine);
  gpu().lost = true;
  EXPECT_EQ(outcome(waiting), ErrorCode::device_lost);
  const HealthEvent event = heard.get_future().get();
  EXPECT_EQ(event.kind, EventKind::device_lost);
  EXPECT_THAT(event.message, HasSubstr("illegal address"));
  gpu().lost = false;
  EXPECT_FALSE(runtime().ready());
  gate_.open();
  engines_.clear();
  fake_.reset();
}

TEST_F(UnderLoad, AStallIsRaisedAndClearedThoughOnlyAnEngineIsLeftOfTheRuntime) {
  std::promise<HealthEvent> raised;
  std::promise<HealthEvent> cleared;
  const auto on_event = [&](const HealthEvent& event) {
    if (event.kind == EventKind::stall) (event.cleared ? cleared : raised).set_value(event);
  };
  start(1, {.health = {.on_event = on_event, .stall = 20ms}});
  load("fake");
  hold_batches();
  fake_.reset();
  run_and_hold(engines_.front());
  const HealthEvent event = raised.get_future().get();
  EXPECT_EQ(event.subject, "fake");
  EXPECT_EQ(event.gpu, 0);
  EXPECT_GE(event.evidence.at("running_ms"), 20);
  gate_.open();
  cleared.get_future().wait();
  engines_.clear();
}

TEST_F(UnderLoad, AModelThatGetsThreeTimesSlowerRaisesTheAlarmUntilItRecovers) {
  start(1, {.health = {.slowdown_time = 40ms}});
  backend().network_ms = 2;
  const Engine& engine = load("fake");
  const auto slowdown = [&]() -> std::optional<HealthEvent> {
    for (const HealthEvent& alarm : runtime().health().alarms) {
      if (alarm.kind == EventKind::slowdown) return alarm;
    }
    return std::nullopt;
  };
  for (int i = 0; i < 30; ++i) engine.infer(frame_);
  backend().network_ms = 6;
  while (!slowdown()) engine.infer(frame_);
  EXPECT_THAT(slowdown().value().evidence, testing::Contains(Pair("ratio", 3)));
  backend().network_ms = 2;
  while (slowdown()) engine.infer(frame_);
  const Traffic traffic = runtime().health().models.at(0).traffic;
  EXPECT_EQ(traffic.latency.gpu.count(), engine.stats().answered);
  EXPECT_NEAR(traffic.latency.gpu.percentile(1), 6, 0.06);
}

TEST_F(UnderLoad, AnExportWithAFixedBatchIsJudgedByItsWarmUpToo) {
  const Runtime& runtime = start(1, {.health = {.slowdown_time = 40ms}});
  backend().network_ms = 2;
  const Engine engine = runtime.load(relu_model({4, 3, 4, 4}).save(path_), {.head = Head::raw});
  backend().network_ms = 6;
  while (runtime.health().alarms.empty()) engine.infer(std::vector(3, frame_));
  EXPECT_THAT(runtime.health().alarms.at(0).evidence,
              testing::IsSupersetOf({Pair("ratio", 3), Pair("batch_size", 4)}));
}

TEST_F(UnderLoad, AnErrorInMidRequestGivesItsPermitBack) {
  start(1, {.batches_in_flight = 1});
  const Engine& engine = load("fake");
  backend().on_run = [](const FakeBackend::Run&) { fail(ErrorCode::internal, "no launch"); };
  for (int i = 0; i < 5; ++i) {
    EXPECT_TRUE(fails(ErrorCode::internal, "no launch", [&] { engine.infer(frame_); }));
  }
  EXPECT_EQ(engine.stats().in_flight, 0);
  EXPECT_THAT(runtime().health().models.at(0).traffic.errors,
              ElementsAre(Pair(ErrorCode::internal, 5)));
  EXPECT_TRUE(runtime().ready());
}

TEST_F(UnderLoad, ALoadPastTheBudgetIsRefusedWithTheFiguresButFramesAreNot) {
  start(1, {.memory_budget = FakeBackend::program_bytes * 5 / 2});
  const Engine& engine = load("first");
  load("second");
  const std::int64_t before = runtime().memory().gpu.bytes;
  EXPECT_TRUE(fails(ErrorCode::out_of_memory,
                    "third does not fit the memory budget of 2.5 MiB on GPU 0: it holds 0.0 MiB "
                    "and needs at least 1.0 MiB more, for weights, while others hold 2.0 MiB",
                    [&] { load("third"); }));
  EXPECT_EQ(runtime().memory().gpu.bytes, before);
  EXPECT_EQ(engine.infer(noise_frame(700, 700, 0)).classes.at(0).class_id, 700);
}

TEST(Runtime, RefusesBoundsThatLeaveNoRoom) {
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "at least 1 batch",
                    [] { Runtime({.devices = "cpu", .batches_in_flight = 0}); }));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "budget",
                    [] { Runtime({.devices = "cpu", .memory_budget = 0}); }));
}

}  // namespace
}  // namespace framewell::test
