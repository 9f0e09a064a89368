#include <numeric>

#include "cuda/gpu_test.hpp"
#include "cuda/runtime/stall.hpp"
#include "cuda/warp/spatial/gpu_kernels.hpp"
#include "warp/spatial/warper_impl.hpp"

namespace framewell::test {
namespace {

using GpuWarp = GpuTest;

TEST_F(GpuWarp, KeepsToTheCallersStreamsAndDoesNotWait) {
  Warper::Impl warper(gpu, std::make_shared<Team>(2), cuda::make_warp_kernels(gpu));
  const Shape shape{40, 50};
  std::vector<float> ramp(2000);
  std::iota(ramp.begin(), ramp.end(), 1.0F);
  const std::vector<float> reversed(ramp.rbegin(), ramp.rend());
  const Buffer fresh = upload(ramp), zeros = upload(std::vector<float>(4000));
  const Buffer from = upload(std::vector<float>(2000)), to = allocate(from.size());
  const std::unique_ptr<Stream> writer = gpu->make_stream();
  const TensorView input{.shape = shape, .data = from.data(), .location = {0, writer->handle()}};
  const OutputTensor output{.shape = shape, .data = to.data(), .location = {0, stream->handle()}};
  const steps::Displace still{
      {.shape = {2, 40, 50}, .data = zeros.data(), .location = output.location}};
  const Transform turn{{still, steps::Rotate{{180}}}};
  warper.warp({&turn, 1}, false, input, output, {});  // Loading a kernel can wait for the GPU.

  // The input is written just before the call and wiped just after it, on its own stream.
  for (Stream* late : {writer.get(), stream.get()}) {
    stream->copy(to.data(), zeros.data(), to.size());
    Stall stall(*late);
    writer->copy(from.data(), fresh.data(), from.size());
    warper.warp({&turn, 1}, false, input, output, {});
    writer->copy(from.data(), zeros.data(), from.size());
    EXPECT_TRUE(stall.holding());
    stall.release();
    EXPECT_EQ(download<float>(to), reversed);
  }

  // A host input is free on return, though the work has not begun.
  Stall stall(*stream);
  stream->copy(to.data(), zeros.data(), to.size());
  warper.warp({&turn, 1}, false, {.shape = shape, .data = ramp.data()}, output, {});
  std::fill(ramp.begin(), ramp.end(), 0.0F);
  stall.release();
  EXPECT_EQ(download<float>(to), reversed);
}

}  // namespace
}  // namespace framewell::test
