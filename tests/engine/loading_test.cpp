#include <malloc.h>

#include <atomic>
#include <fstream>
#include <sstream>
#include <thread>

#include "engine/fixtures.hpp"

/// A sanitizer has a heap of its own.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace framewell::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// ONNX Runtime has both operators, and they are too rare for the `cuda` back end.
ModelBuilder exotic_model() {
  ModelBuilder model;
  model.output("y",
               model.node("Det", {model.node("ReverseSequence", {model.input("x", {1, 3, 8, 8}),
                                                                 model.integers({1, 1, 1})})}));
  return model;
}

std::array<std::int64_t, 3> bytes_in_use(const Runtime& runtime) {
  const MemoryReport report = runtime.memory();
  return {report.host.bytes, report.pinned.bytes, report.gpu.bytes};
}

std::int64_t heap_in_use() {
  if (__sanitizer_get_current_allocated_bytes != nullptr) {
    return static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes());
  }
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

constexpr int failed_loads = 100;
constexpr int reloads = 200;

void fail_and_reload(const Runtime& runtime, const std::filesystem::path& path, int failures,
                     int loads) {
  const auto baseline = bytes_in_use(runtime);
  ModelOptions options{.max_batch = 2, .head = Head::raw};
  ModelOptions failing = options;
  failing.on_warmup = [&](const WarmupStep&) {
    EXPECT_NE(bytes_in_use(runtime), baseline);
    throw Error(ErrorCode::cancelled, "stop");
  };
  for (int round = 0; round < failures; ++round) {
    ASSERT_TRUE(fails(ErrorCode::cancelled, "stop", [&] { runtime.load(path, failing); }));
    ASSERT_EQ(bytes_in_use(runtime), baseline);
  }
  const Frame frame = noise_frame(8, 8, 1);
  std::atomic<int> answered = 0;
  std::optional<Engine> engine = runtime.load(path, options);
  for (int round = 0; round < loads; ++round) {
    // With equal options it would only share the model that it has.
    ++options.max_queue;
    engine->reload(path, options);
    for (int i = 0; i < 10; ++i) {
      engine->submit(frame, {}, [&](const Result& result) { answered += result.error ? 0 : 1; });
    }
  }
  engine.reset();
  EXPECT_EQ(answered, loads * 10);
  EXPECT_EQ(bytes_in_use(runtime), baseline);
}

TEST_P(EngineOn, FailedLoadsAndReloadsUnderTrafficLeaveTheLedgerAsItWas) {
  fail_and_reload(*runtime_, save(relu_model({-1, 3, 8, 8})), failed_loads, reloads);
}

TEST_P(EngineOn, FailedLoadsAndReloadsUnderTrafficLeaveTheHeapAsItWas) {
  const auto path = save(relu_model({-1, 3, 8, 8}));
  // The runtime keeps the library handles of as many slots as a reload has alive at once.
  fail_and_reload(*runtime_, path, 1, 2);
  const std::int64_t heap = heap_in_use();
  fail_and_reload(*runtime_, path, failed_loads, reloads);
  EXPECT_LT(heap_in_use() - heap, (failed_loads + reloads) * 1024)
      << "a kilobyte is lost with each load";
}

TEST_P(EngineOn, NewWeightsUnderTheOldNameAreUsed) {
  for (const float factor : {2.0F, 3.0F}) {
    ModelBuilder model;
    model.output("y", model.node("Mul", {model.input("x", {1, 4}), model.scalar(factor)}));
    const NamedTensors inputs = {{"x", random_tensor({1, 4}, 1)}};
    expect_reference(save(model), inputs, load(model, {.max_batch = 1}).infer(inputs));
  }
}

TEST_P(EngineOn, AFallToTheCpuIsAnErrorUnlessTheDeviceIsAutomatic) {
  if (on_gpu()) {
    EXPECT_TRUE(
        fails(ErrorCode::unsupported, "Det, ReverseSequence", [&] { load(exotic_model(), {}); }));
    EXPECT_TRUE(fails(ErrorCode::invalid_argument, "provider",
                      [&] { load(exotic_model(), {.backend = "onnxruntime"}); }));
    runtime_.emplace(RuntimeOptions{.log = log_.sink()});
  }
  const Engine engine = load(exotic_model(), {.head = Head::raw});
  EXPECT_EQ(engine.stats().backend, "onnxruntime");
  EXPECT_EQ(log_.count(LogLevel::warning, "Det, ReverseSequence"), on_gpu() ? 1 : 0);
  const Frame frame = runtime_->upload(noise_frame(8, 8, 1));
  expect_reference(save(exotic_model()), {{"x", engine.prepare(frame)}}, engine.infer(frame));
}

TEST_P(EngineOn, BadOptionsAndModelsAreRefused) {
  using enum ErrorCode;
  const auto refused = [&](ErrorCode code, std::string_view text, const ModelOptions& options) {
    return fails(code, text, [&] { load(relu_model({-1, 3, 8, -1}), options); });
  };
  EXPECT_TRUE(refused(invalid_argument, "from 1 to 1024", {.max_batch = 0}));
  EXPECT_TRUE(refused(limit_exceeded, "from 1 to 1024", {.max_batch = 1025}));
  EXPECT_TRUE(refused(invalid_argument, "at least 1", {.max_queue = 0}));
  EXPECT_TRUE(refused(invalid_argument, "cuda or onnxruntime", {.backend = "abacus"}));
  EXPECT_TRUE(refused(invalid_argument, "cuda or tensorrt", {.provider = "abacus"}));
  EXPECT_TRUE(refused(invalid_argument, "no input 'z'", {.shapes = {{"z", {1}}}}));
  EXPECT_TRUE(refused(invalid_argument, "[?,3,8,?]", {.shapes = {{"x", {1, 3, 9, 9}}}}));
  EXPECT_TRUE(refused(limit_exceeded, "limit", {.shapes = {{"x", {1, 3, 8, 1 << 30}}}}));
  if (!on_gpu()) {
    EXPECT_TRUE(refused(invalid_argument, "needs a GPU", {.backend = "cuda"}));
    EXPECT_TRUE(refused(invalid_argument, "needs a GPU", {.provider = "tensorrt"}));
  }
  EXPECT_TRUE(fails(invalid_model, "absent.onnx", [&] { runtime_->load("absent.onnx"); }));

  ModelBuilder unknown;
  unknown.output("y", unknown.node("Frobnicate", {unknown.input("x", {1, 4})}));
  EXPECT_TRUE(fails(unsupported, "Frobnicate", [&] { load(unknown, {}); }));
  ModelBuilder mismatched;
  mismatched.output(
      "y", mismatched.node("Add", {mismatched.input("a", {1, 4}), mismatched.input("b", {1, 5})}));
  EXPECT_TRUE(fails(invalid_model, "", [&] { load(mismatched, {}); }));
}

TEST(Runtime, RefusesDevicesThatItCannotUse) {
  const auto refused = [](ErrorCode code, std::string_view text, const std::string& devices) {
    return fails(code, text, [&] { Runtime({.devices = devices}); });
  };
  for (const char* devices : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"}) {
    EXPECT_TRUE(refused(ErrorCode::invalid_argument, "choose auto", devices)) << devices;
  }
  for (const char* list : {"cuda:0,", "cuda:,1", "cuda:0,,1", "cuda:0,-1", "cuda:0;1"}) {
    EXPECT_TRUE(refused(ErrorCode::invalid_argument, "as in cuda:0,1", list)) << list;
  }
  EXPECT_TRUE(refused(ErrorCode::device_unavailable, "", "cuda:999"));
}

TEST(Runtime, AnAutomaticChoiceOfTheCpuIsNeverSilent) {
  LogLines log;
  const Runtime runtime({.log = log.sink()});
  const bool on_cpu = runtime.devices().at(0).gpu == Location::host;
  EXPECT_EQ(log.count(LogLevel::warning, "running on the CPU: "), on_cpu ? 1 : 0);
}

TEST(Runtime, TheCpuNeverLoadsTheCudaModule) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A fresh process, which no other test has used.
  const auto loads_cuda = [] {
    const TempFolder folder;
    Runtime({.devices = "cpu"}).load(relu_model({1, 4}).save(folder.path() / "model.onnx"));
    std::ostringstream maps;
    maps << std::ifstream("/proc/self/maps").rdbuf();
    const auto mapped = [&](const char* name) {
      return maps.str().find(name) != std::string::npos;
    };
    return mapped("libframewell_cuda") || !mapped("libonnxruntime");
  };
  EXPECT_EXIT(std::_Exit(loads_cuda() ? 1 : 0), testing::ExitedWithCode(0), "");
}

TEST(Inspect, DescribesModelsThatTakeNoFramesOrNeedARun) {
  const TempFolder folder;
  const ModelInfo plain = inspect(relu_model({-1, 4}).save(folder.path() / "plain.onnx"));
  EXPECT_EQ(plain.name, "plain");
  EXPECT_THAT(plain.inputs.at(0).shape, ElementsAre(-1, 4));
  EXPECT_FALSE(plain.input);
  EXPECT_NE(plain.why_no_frames, "");
  EXPECT_EQ(plain.why_not_cuda, "");

  const auto open = relu_model({-1, 3, -1, -1}).save(folder.path() / "open.onnx");
  EXPECT_FALSE(inspect(open).input);
  EXPECT_EQ(inspect(open, {.head = Head::raw, .shapes = {{"x", {1, 3, 6, 9}}}}).input.value().width,
            9);

  const ModelInfo exotic = inspect(exotic_model().save(folder.path() / "exotic.onnx"));
  EXPECT_THAT(exotic.unsupported_operators, ElementsAre("Det", "ReverseSequence"));
  EXPECT_THAT(exotic.why_not_cuda, HasSubstr("Det, ReverseSequence"));
  EXPECT_THAT(exotic.why_no_frames, HasSubstr("when it is loaded"));
}

TEST(Inspect, FindsWhatTheCudaBackEndLacksWithNoShapeToGoBy) {
  ModelBuilder model;
  const auto x = model.input("x", {-1, 5, -1, -1});
  const auto peak = model.node("ReduceMax", {x}, {{"axes", Shape{1, 2, 3}}, {"keepdims", 0}});
  model.output("y", model.node("Reshape", {x, model.node("Cast", {peak}, {{"to", 7}})}));
  const TempFolder folder;
  EXPECT_THAT(inspect(model.save(folder.path() / "model.onnx")).why_not_cuda,
              HasSubstr("must be constant"));
}

TEST(Inspect, DescribesRealModels) {
  FRAMEWELL_NEEDS_DATA();
  const ModelInfo detector = inspect(data_file("models/coco_detector.onnx"));
  EXPECT_EQ(detector.head, Head::yolov8);
  EXPECT_EQ(detector.labels.size(), 80);
  EXPECT_EQ(detector.input.value().width, 352);
  for (const std::string name : {"coco_detector", "yunet_n_320_320", "ppocr_cls"}) {
    EXPECT_EQ(inspect(data_file("models/" + name + ".onnx")).why_not_cuda, "") << name;
  }
}

}  // namespace
}  // namespace framewell::test
