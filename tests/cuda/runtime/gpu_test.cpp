#include "cuda/gpu_test.hpp"

#include <libavutil/hwcontext_cuda.h>

#include <thread>

#include "cuda/runtime/requirements.hpp"
#include "cuda/runtime/stall.hpp"
#include "device/device_suite.hpp"

namespace framewell::test {
namespace {

std::shared_ptr<Device> open_gpu(std::shared_ptr<Ledger> ledger) {
  return cuda::Gpu::open(0, std::move(ledger), {});
}

INSTANTIATE_TEST_SUITE_P(Gpu, DeviceSuite, testing::Values(open_gpu));

TEST(Requirements, EachLackGetsItsOwnSentence) {
  const auto refused = [](std::string_view text, const std::function<void()>& call) {
    return fails(ErrorCode::device_unavailable, text, call);
  };
  EXPECT_TRUE(refused("no NVIDIA driver", [] { cuda::require_driver(0, 13000); }));
  EXPECT_TRUE(refused("is for CUDA 12.8; update", [] { cuda::require_driver(12080, 13000); }));
  EXPECT_NO_THROW(cuda::require_driver(13000, 13020));
  EXPECT_TRUE(refused("sees no GPU", [] { cuda::require_ordinal(0, 0); }));
  EXPECT_TRUE(refused("no GPU 2: CUDA sees 2", [] { cuda::require_ordinal(2, 2); }));
  EXPECT_TRUE(refused("no GPU -1", [] { cuda::require_ordinal(-1, 2); }));
  EXPECT_TRUE(refused("", [] { cuda::Gpu::open(9999, std::make_shared<Ledger>(), {}); }));

  cudaDeviceProp old{.name = "V100", .major = 7, .minor = 0};
  EXPECT_TRUE(
      refused("(V100) has compute capability 7.0", [&] { cuda::require_features(0, old); }));
  old.minor = 5;
  EXPECT_TRUE(refused("memory pools", [&] { cuda::require_features(0, old); }));
  old.memoryPoolsSupported = 1;
  EXPECT_NO_THROW(cuda::require_features(0, old));
}

TEST(Check, TellsALostGpuFromOtherFailures) {
  const auto checking = [](cudaError_t status) { return [=] { cuda::check(status, "testing"); }; };
  EXPECT_TRUE(fails(ErrorCode::device_lost, "restart", checking(cudaErrorIllegalAddress)));
  EXPECT_TRUE(fails(ErrorCode::out_of_memory, "testing", checking(cudaErrorMemoryAllocation)));
  EXPECT_TRUE(fails(ErrorCode::internal, "cudaErrorInvalidValue", checking(cudaErrorInvalidValue)));
}

TEST_F(GpuTest, AllocatingAndFreeingWaitForNoOtherStream) {
  Stall stall(*stream);
  allocate(1 << 30);
  gpu->allocate_pinned(1 << 20, {"test"});
  EXPECT_TRUE(stall.holding());
  EXPECT_LE(gpu->reserved_bytes(), cuda::MemoryPool::spare_bytes);
}

TEST_F(GpuTest, FreedMemoryGoesBackToTheDriverAndTheDefaultPoolIsLeftAlone) {
  cudaMemPool_t default_pool = nullptr;
  ASSERT_EQ(cudaDeviceGetDefaultMemPool(&default_pool, 0), cudaSuccess);
  Buffer large = allocate(1 << 30);
  EXPECT_GE(gpu->reserved_bytes(), 1 << 30);
  for (const auto name : {cudaMemPoolAttrReservedMemHigh, cudaMemPoolAttrReleaseThreshold}) {
    std::uint64_t value = 1;
    ASSERT_EQ(cudaMemPoolGetAttribute(default_pool, name, &value), cudaSuccess);
    EXPECT_EQ(value, 0);
  }
  large = {};
  EXPECT_LE(gpu->reserved_bytes(), cuda::MemoryPool::spare_bytes);
}

TEST_F(GpuTest, ItGoesOnAfterRunningOutOfMemory) {
  const auto everything = static_cast<std::int64_t>(gpu->properties().totalGlobalMem);
  EXPECT_TRUE(fails(ErrorCode::out_of_memory, "MiB free", [&] { allocate(everything); }));
  EXPECT_EQ(bytes_held(*ledger), 0);
  EXPECT_LE(gpu->reserved_bytes(), cuda::MemoryPool::spare_bytes);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_THAT(download<int>(upload<int>({1, 2})), testing::ElementsAre(1, 2));
}

TEST_F(GpuTest, TheThreadGetsItsOwnContextBack) {
  const auto current = [get = cuda::driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent")] {
    CUcontext context = nullptr;
    EXPECT_EQ(get(&context), CUDA_SUCCESS);
    return context;
  };
  const auto use_a_gpu = [&] {
    const auto pixels = noise(64, 1);
    Transfer transfer(open_gpu(ledger), "camera");
    const Frame frame = transfer.copy(Frame(gray(8, 8, pixels.data())));
    EXPECT_EQ(pixels_of(transfer.to_host(frame)), pixels);
  };
  std::thread([&] {
    use_a_gpu();
    EXPECT_EQ(current(), nullptr);

    CUcontext own = nullptr;
    ASSERT_EQ(cuda::driver_function<decltype(cuCtxCreate)>("cuCtxCreate")(&own, nullptr, 0, 0),
              CUDA_SUCCESS);
    use_a_gpu();
    EXPECT_EQ(current(), own);
    cuda::driver_function<decltype(cuCtxDestroy)>("cuCtxDestroy")(own);
  }).join();
}

TEST_F(GpuTest, ADecoderGetsThePrimaryContextAndTheStream) {
  AVCUDADeviceContext decoder{};
  gpu->attach_decoder(&decoder, *stream);
  CUcontext context = nullptr;
  cuda::driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent")(&context);
  EXPECT_EQ(decoder.cuda_ctx, context);
  EXPECT_EQ(decoder.stream, stream->handle());
}

}  // namespace
}  // namespace framewell::test
