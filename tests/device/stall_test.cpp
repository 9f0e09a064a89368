#include <ctime>
#include <future>
#include <thread>

#include "device/device_suite.hpp"
#include "device/lazy_gpu.hpp"
#include "device/stream_loan.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;

class Stall : public testing::Test {
 protected:
  std::shared_ptr<Ledger> ledger = std::make_shared<Ledger>();
  std::shared_ptr<LazyGpu> gpu = std::make_shared<LazyGpu>(ledger, 20ms);
  Buffer memory = gpu->allocate(64, {"test"});
  std::unique_ptr<Stream> stream = gpu->make_stream();
};

TEST_F(Stall, StagingCannotBeReadBeforeItsCopyEnds) {
  Staging staging(*gpu, 64, {"test"});
  for (unsigned round = 0; round < 3; ++round) {
    const auto bytes = noise(64, round);
    gpu->stalled = true;
    stream->copy(memory.data(), bytes.data(), 64);
    staging.download(*stream, memory.data(), 64);
    EXPECT_TRUE(fails(ErrorCode::deadline_exceeded, "", [&] { staging.host(Clock::now() + 1ms); }));
    gpu->stalled = false;
    EXPECT_THAT(staging.host(), testing::ElementsAreArray(bytes));
  }
  EXPECT_TRUE(fails(ErrorCode::internal, "does not fit",
                    [&] { staging.upload(*stream, memory.data(), 65); }));
}

TEST_F(Stall, AWaitEndsAtItsDeadlineAndSleepsMeanwhile) {
  gpu->stalled = true;
  const Deadline deadline = Clock::now() + 200ms;
  const std::clock_t cpu_before = std::clock();
  EXPECT_TRUE(fails(ErrorCode::deadline_exceeded, "", [&] { stream->finish(deadline); }));
  EXPECT_GE(Clock::now(), deadline);
  EXPECT_LT(std::clock() - cpu_before, CLOCKS_PER_SEC / 10);
}

TEST_F(Stall, MemoryThatAHungGpuMayTouchIsNeverFreed) {
  gpu->stalled = true;
  Staging(*gpu, 32, {"test"}).download(*stream, memory.data(), 32);
  memory = {};
  EXPECT_TRUE(gpu->hung());
  EXPECT_EQ(bytes_held(*ledger), 96);
}

TEST_F(Stall, ABlockIsNotReusedWhileItIsWrittenNorDoesThePoolGrowForEver) {
  BufferPool pool(gpu, MemoryKind::gpu, {"pool"});
  gpu->stalled = true;
  for (int index = 0; index < BufferPool::max_unfinished; ++index) {
    stream->record(pool.take(256)->written());
  }
  EXPECT_EQ(allocations(*ledger), 1 + BufferPool::max_unfinished);

  auto next = std::async(std::launch::async, [&] { return pool.take(256); });
  EXPECT_EQ(next.wait_for(20ms), std::future_status::timeout);
  gpu->stalled = false;
  next.get();
  EXPECT_EQ(allocations(*ledger), 1 + BufferPool::max_unfinished);
}

TEST_F(Stall, AStridedTensorsOwnerIsKeptUntilItHasBeenRead) {
  Transfer transfer(gpu, "model");
  bool read = false;
  bool read_at_release = false;
  gpu->enqueue([&] { read = true; });
  std::shared_ptr<const void> owner(&memory, [&](auto) { read_at_release = read; });
  DeviceTensor dense = transfer.to_device(
      Tensor({DataType::uint8, {32}, memory.data(), {2}, {.gpu = 0}}, std::move(owner)), {});
  dense = {};
  EXPECT_TRUE(read_at_release);
}

TEST_F(Stall, ALoanKeepsItsBlockForWorkThatWasQueuedBeforeItWasDropped) {
  Transfer transfer(gpu, "camera");
  const auto pixels = noise(64, 1);
  Frame frame = transfer.copy(Frame(gray(64, 1, pixels.data())));
  frame.wait();
  const void* const address = frame.view().planes[0].data;
  const std::weak_ptr<const void> block = frame.owner();
  auto loan = lend(gpu, std::exchange(frame, {}), stream->handle());

  gpu->stalled = true;
  stream->copy(memory.data(), address, 64);
  loan.reset();
  collect_loans();
  EXPECT_FALSE(block.expired());
  EXPECT_FALSE(gpu->hung()) << "dropping the loan waited for the stream";

  gpu->stalled = false;
  while (!block.expired()) std::this_thread::yield();
  collect_loans();  // For its lock, as expired() does not order the other thread's writes.
  EXPECT_THAT(std::span(memory.data(), 64), testing::ElementsAreArray(pixels));
}

TEST_F(Stall, ALoanThatACallCouldNotCollectStillEnds) {
  const auto other = std::make_shared<LazyGpu>(ledger);
  const auto loan_on = [&](const auto& device, std::shared_ptr<const void> owner) {
    device->stalled = true;
    auto loan = lend(device, Frame(gray(64, 1, memory.data()), std::move(owner)), nullptr);
    device->enqueue([] {});
    return loan;
  };
  for (int round = 0; round < 20; ++round) {
    std::promise<void> freed;
    const std::future<void> is_freed = freed.get_future();
    auto kept =
        loan_on(gpu, {&memory, [last = std::move(freed)](auto) mutable { last.set_value(); }});
    // The keeper's thread is to wake while the call has both loans in its hands.
    auto slow = loan_on(other, {&memory, [](auto) { std::this_thread::sleep_for(2ms); }});
    kept.reset();
    slow.reset();
    other->stalled = false;
    collect_loans();
    gpu->stalled = false;
    ASSERT_EQ(is_freed.wait_for(10s), std::future_status::ready);
  }
}

TEST_F(Stall, AThreadWaitsForALaneOnlyUntilItsDeadline) {
  StagingRing ring(gpu, {"camera"});
  ring.reserve();
  const std::int64_t reserved = allocations(*ledger);
  std::vector<StagingRing::Lease> lanes(StagingRing::max_lanes);
  for (auto& lane : lanes) lane = ring.take();
  EXPECT_TRUE(fails(ErrorCode::deadline_exceeded, "camera", [&] { ring.take(Clock::now()); }));
  lanes.pop_back();
  EXPECT_NE(ring.take(), nullptr);
  EXPECT_EQ(allocations(*ledger), reserved);
}

std::shared_ptr<Device> make_lazy_gpu(std::shared_ptr<Ledger> ledger) {
  return std::make_shared<LazyGpu>(std::move(ledger));
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(Host, DeviceSuite, testing::Values(make_host_device));
INSTANTIATE_TEST_SUITE_P(LazyGpu, DeviceSuite, testing::Values(make_lazy_gpu));

}  // namespace framewell::test
