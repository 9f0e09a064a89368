#include "core/fail.hpp"
#include "engine/fake_gpus.hpp"

namespace framewell::test {
namespace {

using testing::ElementsAre;

class SeveralGpus : public OnFakeGpus {
 protected:
  void count_jobs() {
    for (int gpu = 0; gpu < 2; ++gpu) {
      backend(gpu).on_run = [this, gpu](const FakeBackend::Run& run) { jobs_[gpu] += run.jobs; };
    }
  }

  Frame frame_on(int gpu) const {
    FrameView view = frame_.view();
    view.location.gpu = gpu;
    return Frame(view, frame_.owner());
  }

  std::vector<int> jobs() const { return {jobs_[0], jobs_[1]}; }

  std::array<std::atomic<int>, 2> jobs_{};
};

TEST_F(SeveralGpus, EachHasAReplicaAndAFrameStaysOnItsOwn) {
  EXPECT_EQ(start(2).devices().size(), 2);
  const Engine& engine = load("fake");
  EXPECT_EQ(engine.stats().compilations, 2);
  count_jobs();
  const std::vector<Frame> frames{frame_on(1), frame_on(0), frame_on(1), frame_on(1)};
  for (const Result& result : engine.infer(frames)) EXPECT_FALSE(result.error);
  engine.infer(frame_on(1), std::vector<Box>(5, {0, 0, 2, 2}));
  EXPECT_THAT(jobs(), ElementsAre(1, 8));
  EXPECT_EQ(runtime().upload(frame_on(1)).view().location.gpu, 1);
  EXPECT_EQ(runtime().to_rgb(frame_on(1)).width(), 4);
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "GPU 5", [&] { engine.infer(frame_on(5)); }));
}

TEST_F(SeveralGpus, HostRequestsGoToTheLeastLoadedWhicheverModelLoadsIt) {
  start(2);
  const Engine& busy = load("busy");
  const Engine& engine = load("fake");
  count_jobs();
  hold_batches(0);
  auto held = run_and_hold(busy);
  for (int i = 0; i < 10; ++i) engine.infer(frame_);
  EXPECT_EQ(jobs_[1], 10);
  EXPECT_EQ(runtime().upload(frame_).view().location.gpu, 1);
}

TEST_F(SeveralGpus, AHostRequestIsRefusedOnlyOnceEveryQueueIsFull) {
  start(2);
  const Engine& other = load("other");
  const Engine& engine = load("fake", {.max_queue = 2});
  hold_batches(0);
  hold_batches(1);
  std::vector<std::future<Result>> futures;
  for (const int gpu : {0, 0, 1, 1}) {
    futures.push_back(engine.submit(frame_on(gpu)));
    gate_.wait_until_holding(++held_);
  }
  // GPU 0 stays the less loaded, even with its queue full.
  for (int i = 0; i < 10; ++i) futures.push_back(other.submit(frame_on(1)));
  futures.push_back(engine.submit(frame_));
  auto regions = engine.submit(frame_, std::vector<Box>(2, {0, 0, 2, 2}));
  auto bound = engine.submit(frame_on(0));
  futures.push_back(engine.submit(frame_));
  auto last = engine.submit(frame_);
  gate_.open();
  for (auto& future : futures) EXPECT_EQ(outcome(future), std::nullopt);
  for (const Result& result : regions.get()) EXPECT_FALSE(result.error);
  EXPECT_EQ(outcome(bound), ErrorCode::queue_full);
  EXPECT_EQ(outcome(last), ErrorCode::queue_full);
}

TEST_F(SeveralGpus, OneThatIsStuckDoesNotLookIdleOnceItsRequestsHaveExpired) {
  start(2);
  const Engine& engine = load("fake");
  hold_batches(0);
  auto held = run_and_hold(engine, {.deadline = std::chrono::milliseconds(300)});
  EXPECT_EQ(outcome(held), ErrorCode::deadline_exceeded);
  EXPECT_EQ(runtime().upload(frame_).view().location.gpu, 1);
  gate_.open();
  while (runtime().upload(frame_).view().location.gpu != 0) std::this_thread::yield();
}

TEST_F(SeveralGpus, SourcesAreSpreadAndAClosedOneLeavesItsPlace) {
  Runtime::Impl& impl = Runtime::Impl::of(start(3));
  std::vector<std::shared_ptr<Device>> sources(6);
  std::vector<int> gpus;
  gpus.reserve(sources.size());
  for (auto& source : sources) gpus.push_back((source = impl.device_for_source())->gpu());
  EXPECT_THAT(gpus, ElementsAre(0, 1, 2, 0, 1, 2));
  sources[4].reset();
  EXPECT_EQ(impl.device_for_source()->gpu(), 1);
}

TEST_F(SeveralGpus, ALostOneFailsItsOwnFramesAndGetsNoOthers) {
  start(2);
  const Engine& engine = load("fake");
  count_jobs();
  gpu(0).lost = true;
  EXPECT_FALSE(runtime().ready());
  EXPECT_TRUE(fails(ErrorCode::device_lost, "GPU 0", [&] { engine.infer(frame_on(0)); }));
  engine.infer(frame_);
  EXPECT_THAT(jobs(), ElementsAre(0, 1));
  EXPECT_EQ(Runtime::Impl::of(runtime()).device_for_source()->gpu(), 1);
}

TEST_P(EngineOn, OneGpuThatIsNamedTwiceRunsTwoReplicas) {
  if (!on_gpu()) GTEST_SKIP() << "only GPUs have replicas";
  const Runtime runtime({.devices = "cuda:0,0"});
  const Engine engine = runtime.load(save(relu_model({-1, 3, 8, 8})), {.head = Head::raw});
  EXPECT_EQ(engine.stats().compilations, 2);
  std::vector<Frame> frames(200);
  for (int i = 0; i < 200; ++i) {
    frames[i] = i % 2 == 0 ? noise_frame(8, 8, i) : runtime.upload(noise_frame(8, 8, i));
  }
  // With the first replica's threads held and a request in its queue, only the other can answer.
  gate_.shut();
  for (int thread = 1; thread <= 2; ++thread) {
    engine.submit(frames[0], {}, [this](const Result&) { gate_.pass(); });
    gate_.wait_until_holding(thread);
  }
  auto stuck = engine.submit(frames[1]);
  EXPECT_FALSE(engine.infer(frames[1]).error);
  gate_.open();

  const std::vector<Result> results = engine.infer(frames);
  for (int i = 0; i < 200; ++i) {
    EXPECT_LT(relative_error(results[i].outputs.at("y"), engine.prepare(frames[i])), tolerance());
  }
}

}  // namespace
}  // namespace framewell::test
