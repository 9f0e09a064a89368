#include <cstring>
#include <thread>

#include "core/elements.hpp"
#include "engine/fixtures.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Pair;

std::vector<Frame> noise_frames(int count) {
  std::vector<Frame> frames(count);
  for (int i = 0; i < count; ++i) frames[i] = noise_frame(16 + i, 24 - i, i);
  return frames;
}

/// Its reshapes fold the batch axis away. The blue half of a frame becomes two classes' scores.
ModelBuilder detector_model() {
  ModelBuilder model;
  const auto flat =
      model.node("Reshape", {model.input("x", {1, 3, 32, 32}), model.integers({6, -1})});
  const auto scale =
      model.constant(tensor_of<float>(DataType::float32, {6, 1}, {32, 32, 4, 4, 1, 1}));
  const auto cells = model.node("Mul", {flat, scale});
  model.output("y", model.node("Reshape", {cells, model.integers({1, 6, 512})}), {1, 6, 512});
  return model;
}

double difference(const Result& actual, const Result& expected) {
  return relative_error(actual.outputs.at("y"), expected.outputs.at("y"));
}

TEST_P(EngineOn, DistinctFramesAgreeWithTheirSoloResultsAtEveryBatchSize) {
  ModelBuilder model;
  model.output("y", model.conv(model.input("x", {-1, 3, 16, 16}), 3, 8, 3));
  const Engine engine = load(model, {.max_batch = 4, .head = Head::raw});
  const std::vector<Frame> frames = noise_frames(4);
  std::vector<Result> solo;
  for (const Frame& frame : frames) {
    expect_reference(save(model), {{"x", engine.prepare(frame)}},
                     solo.emplace_back(engine.infer(frame)));
  }

  for (int size = 1; size <= 4; ++size) {
    const auto listed = engine.infer(std::span(frames).first(size));
    occupy_slots(engine, frames[0]);
    std::vector<std::future<Result>> futures;
    std::vector<std::byte> pixels(32 * 32 * 3);
    for (int i = 0; i < size; ++i) {
      FrameView view = frames[i].view();
      std::memcpy(pixels.data(), view.planes[0].data, view.planes[0].pitch * view.height);
      view.planes[0].data = pixels.data();
      futures.push_back(engine.submit(Frame(view)));
      std::ranges::fill(pixels, std::byte{});
    }
    gate_.open();
    gate_.wait_until_holding(0);
    for (int i = 0; i < size; ++i) {
      const Result result = futures[i].get();
      EXPECT_EQ(result.timing.batch, size);
      EXPECT_LT(difference(result, solo[i]), tolerance());
      EXPECT_EQ(difference(result, listed[i]), 0);
    }
  }
}

TEST_P(EngineOn, ABatchOneExportIsBatchedOrSaysThatItIsNot) {
  const Engine engine = load(detector_model(), {.max_batch = 4, .head = Head::raw});
  EXPECT_EQ(engine.stats().max_batch, on_gpu() ? 4 : 1);
  EXPECT_EQ(log_.count(LogLevel::info, "runs singly"), on_gpu() ? 0 : 1);
  const std::vector<Frame> frames = noise_frames(7);
  const std::vector<Result> results = engine.infer(frames);
  for (int i = 0; i < 7; ++i) {
    expect_reference(save(detector_model()), {{"x", engine.prepare(frames[i])}}, results[i]);
  }
}

TEST_P(EngineOn, AnExportWithAFixedBatchTakesThatManyFramesAtOnce) {
  const Engine engine = load(relu_model({3, 3, 8, 8}), {.head = Head::raw});
  const std::vector<Frame> frames = noise_frames(5);
  const std::vector<Result> results = engine.infer(frames);
  for (int i = 0; i < 5; ++i) {
    EXPECT_LT(relative_error(results[i].outputs.at("y"), engine.prepare(frames[i])), tolerance());
  }
  EXPECT_EQ(engine.stats().max_batch, 3);
  EXPECT_THAT(engine.stats().batches, ElementsAre(Pair(2, 1), Pair(3, 1)));
}

TEST_P(EngineOn, APixelMaskIsFilledWithOnes) {
  ModelBuilder m;
  const auto x = m.input("pixel_values", {-1, 3, 8, 8});
  const auto mask = m.node("CastLike", {m.input("pixel_mask", {-1, -1, -1}, DataType::int64), x});
  m.output("y", m.node("Mul", {x, m.node("Unsqueeze", {mask, m.integers({1})})}));
  const Engine engine = load(m, {.max_batch = 4, .head = Head::raw});
  const std::vector<Frame> frames = noise_frames(3);
  const std::vector<Result> results = engine.infer(frames);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(results[i].timing.batch, 3);
    EXPECT_LT(relative_error(results[i].outputs.at("y"), engine.prepare(frames[i])), tolerance());
  }
}

TEST_P(EngineOn, ChangingBatchSizesCaptureCompileAndAllocateNothing) {
  const Engine engine = load(relu_model({-1, 3, 8, 8}), {.max_batch = 4, .head = Head::raw});
  const EngineStats warm = engine.stats();
  EXPECT_EQ(warm.captures > 0, on_gpu());
  const std::vector<Frame> frames(4, noise_frame(20, 20, 1));
  engine.infer(frames);  // The pool learns the size of this camera's frames.
  const MemoryReport before = runtime_->memory();
  for (const int size : {1, 4, 1, 4, 3, 2}) {
    EXPECT_EQ(engine.infer(std::span(frames).first(size)).back().timing.batch, size);
  }
  EXPECT_EQ(engine.stats().captures, warm.captures);
  EXPECT_EQ(engine.stats().compilations, 1);
  const MemoryReport after = runtime_->memory();
  EXPECT_EQ(after.gpu.allocations, before.gpu.allocations);
  EXPECT_EQ(after.pinned.allocations, before.pinned.allocations);
  EXPECT_EQ(after.host.allocations, before.host.allocations);
}

TEST_P(EngineOn, ABadFrameOrThresholdIsRefusedAlone) {
  const Engine engine = load(detector_model(), {.max_batch = 2, .head = Head::yolov8});
  std::vector<Frame> frames = noise_frames(5);
  frames[2] = Frame();
  FrameView elsewhere = frames[3].view();
  elsewhere.location.gpu = 99;
  frames[3] = Frame(elsewhere, frames[3].owner());
  const std::vector<Result> results = engine.infer(frames);
  for (int i = 0; i < 5; ++i) {
    EXPECT_EQ(results[i].error.has_value(), i == 2 || i == 3);
    EXPECT_EQ(results[i].detections.empty(), i == 2 || i == 3);
  }
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "confidence",
                    [&] { engine.infer(frames[0], {.confidence = 2}); }));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "no class 2",
                    [&] { engine.submit(frames[0], {.classes = {2}}).get(); }));
  const EngineStats stats = engine.stats();
  EXPECT_EQ(stats.answered, 3);
  EXPECT_EQ(stats.failed, 4);
  EXPECT_EQ(stats.in_flight, 0);
}

TEST_P(EngineOn, ThresholdsBelongToTheRequestWithinOneBatch) {
  ModelBuilder model;
  const auto cells =
      model.node("Reshape", {model.input("x", {-1, 3, 32, 32}), model.integers({0, 6, 512})});
  model.output("y", model.node("Relu", {cells}), {-1, 6, 512});
  const Engine engine = load(model, {.max_batch = 4, .head = Head::yolov8});
  const Frame frame = noise_frame(32, 32, 1);
  const std::vector<RequestOptions> requests = {{.confidence = 0.9F},
                                                {.iou = 1, .max_detections = 512},
                                                {.classes = {1}},
                                                {.max_detections = 1}};
  occupy_slots(engine, frame);
  std::vector<std::future<Result>> futures(requests.size());
  std::ranges::transform(requests, futures.begin(),
                         [&](const auto& options) { return engine.submit(frame, options); });
  gate_.open();

  std::vector<Result> results(futures.size());
  std::ranges::transform(futures, results.begin(), [](auto& future) { return future.get(); });
  for (std::size_t i = 0; i < requests.size(); ++i) {
    EXPECT_EQ(results[i].timing.batch, 4);
    ASSERT_FALSE(results[i].detections.empty());
    EXPECT_EQ(results[i].detections.size(), engine.infer(frame, requests[i]).detections.size());
  }
  EXPECT_GT(results[0].detections.back().score, 0.9F);
  EXPECT_LT(results[1].detections.back().score, 0.5F);
  EXPECT_THAT(results[2].detections, testing::Each(testing::Field(&Detection::class_id, 1)));
  EXPECT_EQ(results[3].detections.size(), 1);
}

TEST_P(EngineOn, TwentyRequestsForAQueueOfFour) {
  const Engine engine =
      load(relu_model({-1, 3, 8, 8}), {.max_batch = 1, .max_queue = 4, .head = Head::raw});
  const Frame frame = noise_frame(8, 8, 1);
  occupy_slots(engine, frame);
  auto expiring = engine.submit(frame, {.deadline = 5ms});
  EXPECT_EQ(outcome(expiring), ErrorCode::deadline_exceeded);

  std::vector<std::future<Result>> futures(20);
  for (auto& future : futures) future = engine.submit(frame);
  gate_.open();
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(outcome(futures[i]), i < 4 ? std::nullopt : std::optional(ErrorCode::queue_full));
  }
  const EngineStats stats = engine.stats();
  EXPECT_EQ(stats.answered, 2 + 4);
  EXPECT_EQ(stats.failed, 1 + 16);
  EXPECT_EQ(stats.in_flight, 0);
}

TEST_P(EngineOn, ManyThreadsEachGetTheirOwnResults) {
  const Engine engine = load(relu_model({-1, 3, 8, 8}), {.max_batch = 4, .head = Head::raw});
  std::vector<std::jthread> threads(12);
  for (int caller = 0; caller < std::ssize(threads); ++caller) {
    threads[caller] = std::jthread([&, caller] {
      const Frame host = noise_frame(10 + caller, 12, caller);
      const Frame frame = caller % 2 == 0 ? host : runtime_->upload(host);
      const Tensor seen = engine.prepare(host);
      for (int i = 0; i < 50; ++i) {
        const Result result = i % 3 == 0 ? engine.infer({{"x", seen}}) : engine.infer(frame);
        EXPECT_LT(relative_error(result.outputs.at("y"), seen), tolerance());
        EXPECT_GE(result.timing.total_ms, result.timing.queue_ms);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(engine.stats().answered, 12 * 50);
}

TEST_P(EngineOn, ACallbackCannotWaitForItsOwnEngine) {
  const Engine engine = load(relu_model({1, 3, 8, 8}), {.max_batch = 1, .head = Head::raw});
  const Frame frame = noise_frame(8, 8, 1);
  std::promise<bool> refused;
  engine.submit(frame, {}, [&](const Result&) {
    refused.set_value(
        fails(ErrorCode::invalid_argument, "use submit", [&] { engine.infer(frame); }));
  });
  EXPECT_TRUE(refused.get_future().get());
}

TEST_P(EngineOn, ARefusalsCallbackMayDropTheLastCopy) {
  std::optional engine = load(relu_model({1, 3, 8, 8}), {.max_batch = 1, .head = Head::raw});
  auto pending = engine->submit(noise_frame(8, 8, 1));
  engine->submit(Frame(), {}, [&](const Result&) { engine.reset(); });
  EXPECT_FALSE(engine);
  EXPECT_EQ(outcome(pending), std::nullopt);
}

TEST_P(EngineOn, NeitherVerboseLoggingNorDirectLaunchesChangeAResult) {
  const Frame frame = noise_frame(30, 20, 1);
  ModelOptions options{.max_batch = 1, .head = Head::raw};
  const Result expected = load(detector_model(), options).infer(frame);

  const Runtime verbose({GetParam(), LogLevel::debug, log_.sink()});
  EXPECT_EQ(difference(verbose.load(save(detector_model()), options).infer(frame), expected), 0);

  options.cuda_graphs = false;
  const Engine direct = load(detector_model(), options);
  EXPECT_EQ(difference(direct.infer(frame), expected), 0);
  EXPECT_EQ(direct.stats().captures, 0);
}

TEST_P(EngineOn, AnUploadedFrameShrinksAsItDoesOnTheHost) {
  const Frame noise = noise_frame(40, 30, 1);
  const Frame frame({.format = PixelFormat::nv12,
                     .width = 37,
                     .height = 21,
                     .planes = {{{noise.view().planes[0].data, 64}}},
                     .rotation = 90});
  const Frame expected = runtime_->to_rgb(frame, {.longest_side = 9});
  const Frame small = runtime_->to_rgb(runtime_->upload(frame), {.longest_side = 9});
  ASSERT_EQ(std::pair(small.width(), small.height()), std::pair(5, 9));
  EXPECT_EQ(std::memcmp(small.view().planes[0].data, expected.view().planes[0].data, 5 * 9 * 3), 0);
}

TEST_P(EngineOn, AnUploadedFrameComesBackAsItWasAndOutlivesTheRuntime) {
  const Frame frame = noise_frame(8, 8, 1);
  const Frame uploaded = runtime_->upload(frame);
  EXPECT_EQ(uploaded.view().location.on_gpu(), on_gpu());
  const Frame back = runtime_->to_rgb(uploaded);
  EXPECT_EQ(std::memcmp(back.view().planes[0].data, frame.view().planes[0].data, 8 * 3), 0);

  // On a GPU runtime, this engine has to fetch the frame.
  const Engine engine = load(relu_model({1, 3, 8, 8}), {.provider = "cpu", .head = Head::raw});
  runtime_.reset();
  EXPECT_EQ(engine.stats().backend, "onnxruntime");
  EXPECT_EQ(difference(engine.infer(uploaded), engine.infer(frame)), 0);
}

TEST_P(EngineOn, RealDetectorFindsTheAstronautInABatch) {
  FRAMEWELL_NEEDS_DATA();
  const Engine engine = runtime_->load(data_file("models/coco_detector.onnx"), {.max_batch = 2});
  EXPECT_EQ(engine.stats().max_batch, on_gpu() ? 2 : 1);
  const Frame photo = runtime_->open(data_file("media/astronaut.png"))->read().value().frame;
  const std::vector<Frame> frames = {noise_frame(64, 48, 1), photo};
  const std::vector<Result> results = engine.infer(frames, {.confidence = 0.7F});
  EXPECT_TRUE(results[0].detections.empty());
  EXPECT_EQ(engine.info().labels.at(results[1].detections.at(0).class_id), "person");
}

}  // namespace
}  // namespace framewell::test
