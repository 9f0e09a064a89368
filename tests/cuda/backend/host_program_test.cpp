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
    m.output("y", m.node("MatMul", {x, m.weights({16, 16})}));
    m.save(model);
  }

  static Tensor run(const Engine& engine, const Tensor& x) {
    return engine.infer(NamedTensors{{"x", x}}).outputs.at("y");
  }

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
  const Buffer source = upload(elements_of<float>(x));
  const Buffer target = upload(std::vector<float>(x.floats().size(), 0));
  const auto nap = [](void* /*unused*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  };
  ASSERT_EQ(cudaLaunchHostFunc(cuda::native(*stream), nap, nullptr), cudaSuccess);
  stream->copy(target.data(), source.data(), target.size());
  const Tensor pending(
      {.shape = x.shape(), .data = target.data(), .location = {0, stream->handle()}});
  const Tensor result = run(engine, pending);
  EXPECT_EQ(relative_error(result, run(engine, x)), 0);
}

}  // namespace
}  // namespace framewell::test
