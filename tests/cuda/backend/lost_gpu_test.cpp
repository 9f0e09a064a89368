#include <framewell/runtime.hpp>

#include "cuda/gpu_test.hpp"
#include "cuda/runtime/stall.hpp"
#include "cuda/runtime/strided_copy.hpp"
#include "support/model_builder.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;

class GpuInTrouble : public GpuTest {
 protected:
  Engine load(const Runtime& runtime) {
    ModelBuilder model;
    model.output("y", model.node("Relu", {model.input("x", {-1, 3, 8, 8})}));
    pixels_ = upload(std::vector<std::uint8_t>(192, 1));
    return runtime.load(model.save(folder_.path() / "model.onnx"), {.head = Head::raw});
  }

  /// It is ready when `stream` is.
  Frame frame() const {
    return Frame({.width = 8,
                  .height = 8,
                  .planes = {{{pixels_.data()}}},
                  .location = {0, stream->handle()}});
  }

  [[noreturn]] void fault_and_exit() {
    const Runtime runtime({.devices = "cuda"});
    std::optional<Engine> engine = load(runtime);
    const Frame copy = runtime.upload(frame());
    engine->infer(copy);
    EXPECT_TRUE(runtime.ready());

    const cuda::StridedCopy from_null{.to = pixels_.data(),
                                      .element_bytes = 1,
                                      .rank = 1,
                                      .shape = {1},
                                      .to_strides = {1},
                                      .from_strides = {1}};
    EXPECT_EQ(launch_strided_copy(from_null, cuda::native(*stream)), cudaSuccess);
    EXPECT_NE(cudaStreamSynchronize(cuda::native(*stream)), cudaSuccess);
    EXPECT_FALSE(runtime.ready());
    EXPECT_TRUE(fails(ErrorCode::device_lost, "illegal memory", [&] { engine->infer(copy); }));
    engine.reset();
    std::_Exit(HasFailure() ? 1 : 3);
  }

  TempFolder folder_;
  Buffer pixels_;
};

TEST_F(GpuInTrouble, AWaiterFailsByItsDeadlineWhileItsBatchCannotEnd) {
  const Runtime runtime({.devices = "cuda"});
  const Engine engine = load(runtime);
  engine.infer(frame(), {.deadline = 1h});
  Stall stall(*stream);
  EXPECT_TRUE(fails(ErrorCode::deadline_exceeded, "deadline",
                    [&] { engine.infer(frame(), {.deadline = 50ms}); }));
  EXPECT_TRUE(stall.holding());
  stall.release();
  EXPECT_EQ(engine.infer(frame()).outputs.size(), 1);
  EXPECT_TRUE(runtime.ready());
}

TEST_F(GpuInTrouble, AStickyErrorOfTheHostProgramsEndsReadinessWithNoRequestToMeetIt) {
  // In a process of its own, as its context is of no use afterwards.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(fault_and_exit(), testing::ExitedWithCode(3), "");
}

}  // namespace
}  // namespace framewell::test
