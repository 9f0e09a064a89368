#include <thread>

#include <framewell/runtime.hpp>

#include "core/elements.hpp"
#include "cuda/gpu_test.hpp"
#include "support/model_builder.hpp"

namespace framewell::test {
namespace {

/// The engine inside a program that uses CUDA itself.
class HostProgram : public GpuTest {
 protected:
  HostProgram() {
    ModelBuilder m;
    const auto x = m.node("Relu", {m.conv(m.input("x", {-1, 3, 16, 16}), 3, 8, 3)});
    const auto branches =
        m.node("Add", {m.conv(m.conv(x, 8, 8, 3), 8, 8, 1), m.conv(x, 8, 8, 5, 1, 8)});
    m.output("y", m.node("MatMul", {branches, m.weights({16, 16})}));
    m.save(model);
  }

  static Tensor run(const Engine& engine, const Tensor& x) {
    return engine.infer(NamedTensors{{"x", x}}).outputs.at("y");
  }

  /// Bytes that `stream` writes a while from now.
  template <typename T>
  Buffer written_late(const std::vector<T>& values) {
    source = upload(values);
    Buffer target = upload(std::vector<T>(values.size(), 0));
    const auto nap = [](void* /*unused*/) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    };
    EXPECT_EQ(cudaLaunchHostFunc(cuda::native(*stream), nap, nullptr), cudaSuccess);
    stream->copy(target.data(), source.data(), target.size());
    return target;
  }

  static Tensor run(const Engine& engine, const void* pixels, Location location = {}) {
    const Frame frame({.width = 16, .height = 16, .planes = {{{pixels}}}, .location = location});
    return engine.infer(frame).outputs.at("y");
  }

  const std::vector<std::uint8_t> picture = [] {
    const std::vector<float> levels = elements_of<float>(random_tensor({16, 16, 3}, 2, 0, 255));
    return std::vector<std::uint8_t>(levels.begin(), levels.end());
  }();
  Buffer source;
  TempFolder folder;
  std::filesystem::path model = folder.path() / "model.onnx";
  ModelOptions options{.max_batch = 2, .cache = false, .head = Head::raw};
};

TEST_F(HostProgram, MaySynchroniseTheDeviceAndUseTheDefaultStreamDuringALoad) {
  const Runtime runtime({.devices = "cuda"});
  const Engine first = runtime.load(model, options);
  const Tensor x = random_tensor({2, 3, 16, 16}, 1);
  const Tensor expected = run(first, x);

  const Buffer scratch = allocate(256);
  const std::jthread host([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      // The program's own calls may fail during a capture; Framewell's may not.
      static_cast<void>(cudaMemsetAsync(scratch.data(), 0, 256, cudaStreamLegacy));
      static_cast<void>(cudaDeviceSynchronize());
      EXPECT_EQ(relative_error(run(first, x), expected), 0);
    }
  });
  for (int load = 0; load < 5; ++load) {
    EXPECT_LE(relative_error(run(runtime.load(model, options), x), expected), 2e-3);
  }
}

TEST_F(HostProgram, MayPassATensorThatItsOwnStreamIsStillWriting) {
  const Engine engine = Runtime({.devices = "cuda"}).load(model, options);
  const Tensor x = random_tensor({1, 3, 16, 16}, 3);
  const Buffer target = written_late(elements_of<float>(x));
  const Tensor pending(
      {.shape = x.shape(), .data = target.data(), .location = {0, stream->handle()}});
  const Tensor result = run(engine, pending);
  EXPECT_EQ(relative_error(result, run(engine, x)), 0);
}

TEST_F(HostProgram, MayPassAFrameThatItsOwnStreamIsStillWriting) {
  const Engine engine = Runtime({.devices = "cuda"}).load(model, options);
  const Tensor expected = run(engine, picture.data());
  const Buffer target = written_late(picture);
  EXPECT_EQ(relative_error(run(engine, target.data(), {0, stream->handle()}), expected), 0);
}

TEST_F(HostProgram, MayHaveAContextOfItsOwnCurrentAndKeepsIt) {
  const Tensor expected = run(Runtime({.devices = "cuda"}).load(model, options), picture.data());
  std::thread([&] {
    CUcontext own = nullptr;
    ASSERT_EQ(cuda::driver_function<decltype(cuCtxCreate)>("cuCtxCreate")(&own, nullptr, 0, 0),
              CUDA_SUCCESS);
    const auto is_current = [own] {
      CUcontext now = nullptr;
      cuda::driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent")(&now);
      return now == own;
    };
    {
      const Engine engine = Runtime({.devices = "cuda"}).load(model, options);
      EXPECT_TRUE(is_current()) << "after the load";
      EXPECT_LE(relative_error(run(engine, picture.data()), expected), 2e-3);
      EXPECT_TRUE(is_current()) << "after a request";
    }
    EXPECT_TRUE(is_current()) << "after the engine went";
    cuda::driver_function<decltype(cuCtxDestroy)>("cuCtxDestroy")(own);
  }).join();
}

TEST_F(HostProgram, MayLogVerboselyWithoutChangingHowTheModelRuns) {
  const auto load_at = [&](LogLevel level) {
    return Runtime({"cuda", level, [](LogLevel, std::string_view) {}}).load(model, options);
  };
  const Engine quiet = load_at(LogLevel::error);
  const Engine verbose = load_at(LogLevel::debug);
  EXPECT_LE(relative_error(run(verbose, picture.data()), run(quiet, picture.data())), 2e-3);
  EXPECT_GT(verbose.stats().captures, 0);
  EXPECT_EQ(verbose.stats().captures, quiet.stats().captures);
  EXPECT_EQ(verbose.stats().max_batch, quiet.stats().max_batch);
}

}  // namespace
}  // namespace framewell::test
