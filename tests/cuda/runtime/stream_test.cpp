#include <ctime>

#include "core/frame_event.hpp"
#include "cuda/gpu_test.hpp"
#include "cuda/runtime/stall.hpp"
#include "device/device_suite.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;
using testing::Each;

class Streams : public GpuTest {
 protected:
  void fill(const Buffer& buffer, int value) const {
    cuda::check(cudaMemsetAsync(buffer.data(), value, buffer.size(), cuda::native(*stream)), "");
  }
};

TEST_F(Streams, StagingCannotBeReadBeforeItsCopyEnds) {
  const Buffer memory = allocate(4096);
  Staging staging(*gpu, memory.size(), {"test"});
  for (int value = 1; value < 5; ++value) {
    fill(memory, value);
    Stall stall(*stream);
    staging.download(*stream, memory.data(), memory.size());
    EXPECT_TRUE(fails(ErrorCode::deadline_exceeded, "", [&] { staging.host(Clock::now() + 5ms); }));
    stall.release();
    EXPECT_THAT(staging.host(), Each(static_cast<std::byte>(value)));
  }
}

TEST_F(Streams, AWaitSleepsUntilItsDeadlineAndKeepsWhatIsHeld) {
  const auto memory = std::make_shared<int>();
  Stall stall(*stream);
  stream->hold(memory);
  const auto thread_seconds = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
  };
  const double before = thread_seconds();
  EXPECT_TRUE(fails(ErrorCode::deadline_exceeded, "did not finish",
                    [&] { stream->finish(Clock::now() + 300ms); }));
  EXPECT_LT(thread_seconds() - before, 0.15);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(memory.use_count(), 2);
  stall.release();
  stream->finish();
  EXPECT_EQ(memory.use_count(), 1);
}

TEST_F(Streams, AFrameThatIsStillBeingWrittenIsReadAfterItsWrite) {
  Transfer transfer(gpu, "camera");
  transfer.reserve();
  const Buffer memory = allocate(64 * 64);
  const Buffer picture = allocate(memory.size());
  const Frame frame(gray(64, 64, memory.data(), {0, stream->handle()}));
  int value = 0;
  for (const Loan loan : {Loan::for_this_call, Loan::until_released}) {
    fill(memory, 0);
    fill(picture, ++value);
    Stall stall(*stream);
    stream->copy(memory.data(), picture.data(), memory.size());
    const Frame taken = transfer.to_device(frame, loan);
    EXPECT_FALSE(ready_event(taken)->done());
    stall.release();
    if (loan == Loan::for_this_call) fill(memory, 99);
    EXPECT_THAT(pixels_of(transfer.to_host(taken)), Each(static_cast<std::byte>(value)));
  }
}

TEST_F(Streams, ANullStreamIsTheDefaultOne) {
  Transfer transfer(gpu, "camera");
  const auto pixels = noise(64, 1);
  const Buffer picture = upload(pixels);
  const Buffer memory = allocate(64);
  const auto default_stream = gpu->borrow_stream(nullptr);
  Stall stall(*default_stream);
  default_stream->copy(memory.data(), picture.data(), 64);
  const Frame taken =
      transfer.to_device(Frame(gray(8, 8, memory.data(), {.gpu = 0})), Loan::until_released);
  EXPECT_FALSE(ready_event(taken)->done());
  stall.release();
  EXPECT_EQ(pixels_of(transfer.to_host(taken)), pixels);
}

TEST_F(Streams, NothingBreaksAnotherThreadsCapture) {
  const Buffer memory = allocate(64);
  for (const auto mode : {cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeGlobal}) {
    ASSERT_EQ(cudaStreamBeginCapture(cuda::native(*stream), mode), cudaSuccess);
    fill(memory, 1);
    std::async(std::launch::async, [&] {
      const auto pixels = noise(64, 1);
      Transfer transfer(cuda::Gpu::open(0, ledger, {}), "camera");
      const Frame uploaded = transfer.copy(Frame(gray(8, 8, pixels.data())));
      uploaded.wait();
      EXPECT_EQ(pixels_of(transfer.to_host(Frame(uploaded.view()))), pixels);
      allocate(1 << 30);
      EXPECT_TRUE(fails(ErrorCode::invalid_argument, "capturing", [&] {
        transfer.copy(Frame(gray(8, 8, memory.data(), {0, stream->handle()})));
      }));
    }).get();
    cudaGraph_t graph = nullptr;
    ASSERT_EQ(cudaStreamEndCapture(cuda::native(*stream), &graph), cudaSuccess);
    cudaGraphDestroy(graph);
  }
}

}  // namespace
}  // namespace framewell::test
