#include <thread>

#include <framewell/own_memory.hpp>
#include <framewell/runtime.hpp>

#include "core/elements.hpp"
#include "cuda/gpu_test.hpp"
#include "cuda/runtime/stall.hpp"
#include "support/model_builder.hpp"

namespace framewell::test {
namespace {

using testing::Each;

/// A consumer that drops what it was lent while its own stream has yet to read it.
class Lending : public GpuTest {
 protected:
  static constexpr int side = 64;
  static constexpr std::size_t pixels = std::size_t{side} * side;

  static Frame upload_level(const Runtime& runtime, std::uint8_t level) {
    const std::vector<std::uint8_t> levels(pixels, level);
    return runtime.upload(Frame({PixelFormat::gray8, side, side, {{{levels.data()}}}}));
  }

  Engine load_relu(const Runtime& runtime) const {
    ModelBuilder m;
    m.output("y", m.node("Relu", {m.input("x", {1, side})}));
    return runtime.load(m.save(folder.path() / "relu.onnx"), {.max_batch = 1, .cache = false});
  }

  static Tensor output_of(const Engine& engine, float level) {
    const Tensor x = tensor_of(DataType::float32, {1, side}, std::vector<float>(side, level));
    return engine.infer({{"x", x}}, {.gpu_outputs = true}).outputs.at("y");
  }

  TempFolder folder;
};

TEST_F(Lending, AnOutputIsNotReusedUntilAStalledStreamHasReadIt) {
  const Engine engine = load_relu(Runtime({.devices = "cuda"}));
  const Buffer copy = allocate(side * sizeof(float));
  Tensor output = output_of(engine, 1);
  const void* const address = output.view().data;
  const std::weak_ptr<const void> memory = output.owner();
  {
    auto loan = lend_to_stream(std::exchange(output, {}), stream->handle());
    const Stall stall(*stream);
    stream->copy(copy.data(), address, copy.size());
    loan.reset();
    for (int round = 0; round < 4; ++round) EXPECT_NE(output_of(engine, 2).view().data, address);
    EXPECT_TRUE(stall.holding());
  }
  EXPECT_THAT(download<float>(copy), Each(1));
  while (!memory.expired()) std::this_thread::yield();
}

TEST_F(Lending, WithoutItTheSameOutputIsOverwritten) {
  const Engine engine = load_relu(Runtime({.devices = "cuda"}));
  const void* const address = output_of(engine, 1).view().data;
  const Tensor next = output_of(engine, 2);
  EXPECT_EQ(next.view().data, address);
  EXPECT_THAT(download<float>(address, side), Each(2));
}

TEST_F(Lending, AFrameOutlivesItsRuntimeUntilAStalledStreamHasReadIt) {
  const Buffer copy = allocate(side);
  std::optional<Runtime> runtime(std::in_place, RuntimeOptions{.devices = "cuda"});
  Frame frame = upload_level(*runtime, 1);
  const void* const address = frame.view().planes[0].data;
  const std::weak_ptr<const void> memory = frame.owner();
  {
    auto loan = lend_to_stream(std::exchange(frame, {}), stream->handle());
    const Stall stall(*stream);
    stream->copy(copy.data(), address, copy.size());
    loan.reset();
    const Frame next = upload_level(*runtime, 2);
    next.wait();
    EXPECT_NE(next.view().planes[0].data, address);
    runtime.reset();
    EXPECT_FALSE(memory.expired());
    EXPECT_TRUE(stall.holding());
  }
  EXPECT_THAT(download<std::uint8_t>(copy), Each(1));
  trim_memory();
  EXPECT_TRUE(memory.expired());
}

TEST_F(Lending, TheReaderWaitsForAWriterThatIsStalled) {
  const Runtime runtime({.devices = "cuda"});
  const Buffer ones = upload(std::vector<std::uint8_t>(pixels, 1));
  const auto reader = gpu->make_stream();
  for (const bool as_frame : {false, true}) {
    const Buffer written = upload(std::vector<std::uint8_t>(pixels, 0));
    const Buffer copy = upload(std::vector<std::uint8_t>(side, 0));
    const Location location{0, stream->handle()};
    Stall stall(*stream);
    stream->copy(written.data(), ones.data(), ones.size());
    const Frame frame =
        runtime.upload(Frame({PixelFormat::gray8, side, side, {{{written.data()}}}, location}));
    const Tensor tensor({DataType::uint8, {side}, written.data(), {}, location});
    const auto loan = as_frame ? lend_to_stream(frame, reader->handle())
                               : lend_to_stream(tensor, reader->handle());
    reader->copy(copy.data(), as_frame ? frame.view().planes[0].data : written.data(), side);
    EXPECT_TRUE(fails(ErrorCode::deadline_exceeded, "",
                      [&] { reader->finish(Clock::now() + std::chrono::milliseconds(20)); }));
    stall.release();
    reader->finish();
    EXPECT_THAT(download<std::uint8_t>(copy), Each(1));
  }
}

TEST_F(Lending, MayEndWhileItsStreamCapturesAGraph) {
  const Runtime runtime({.devices = "cuda"});
  Frame frame = upload_level(runtime, 1);
  const std::weak_ptr<const void> memory = frame.owner();
  auto loan = lend_to_stream(std::exchange(frame, {}), stream->handle());
  ASSERT_EQ(cudaStreamBeginCapture(cuda::native(*stream), cudaStreamCaptureModeGlobal),
            cudaSuccess);
  loan.reset();
  EXPECT_FALSE(memory.expired());
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamEndCapture(cuda::native(*stream), &graph), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  while (!memory.expired()) std::this_thread::yield();
}

}  // namespace
}  // namespace framewell::test
