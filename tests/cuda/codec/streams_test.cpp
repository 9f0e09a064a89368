#include <thread>

#include "codec/packer/packer_impl.hpp"
#include "codec/pictures.hpp"
#include "cuda/codec/gpu_kit.hpp"
#include "cuda/gpu_test.hpp"
#include "cuda/runtime/stall.hpp"

namespace framewell::test {
namespace {

class PackerStreams : public GpuTest {
 protected:
  void SetUp() override {
    GpuTest::SetUp();
    if (!gpu) return;
    packer.emplace(gpu, make_host_device(ledger), cuda::make_codec_kit(gpu, {}), PackerOptions{});
  }

  FrameView gray_in(const Buffer& buffer, Stream& writer) const {
    return {PixelFormat::gray8, side, side, {{{buffer.data()}}}, {0, writer.handle()}};
  }

  static constexpr int side = 512;
  std::optional<Packer::Impl> packer;
};

TEST_F(PackerStreams, ARoundTripWaitsForNothingAndFollowsEachStream) {
  TestPicture picture(PixelFormat::gray8, side, side);
  const auto consumer = gpu->make_stream();
  const Buffer source = allocate(side * side), back = allocate(side * side);
  const Buffer copied = allocate(side * side), record = allocate(packed_bound(picture.view));
  const PackItem item{.frame = Frame(gray_in(source, *stream)),
                      .output = {record.data(), record.size(), {0, stream->handle()}}};
  const UnpackItem reverse{.record = {record.data(), record.size(), {0, stream->handle()}},
                           .frame = TestPicture::output_of(gray_in(back, *consumer))};
  // Loading a kernel, or pinning memory, can wait for all the GPU's work.
  const auto warm = packer->pack({&item, 1}, {});
  packer->unpack({&reverse, 1}, {Codec::frame})->wait();
  warm->wait();

  for (unsigned seed = 0; seed < 3; ++seed) {
    const ByteString pixels = picture.paint(Texture::grainy, seed).dense();
    const Buffer fresh = upload(pixels);
    Stall stall(*stream);
    stream->copy(source.data(), fresh.data(), fresh.size());
    packer->pack({&item, 1}, {});
    const auto job = packer->unpack({&reverse, 1}, {Codec::frame});
    consumer->copy(copied.data(), back.data(), back.size());
    EXPECT_TRUE(stall.holding());
    EXPECT_FALSE(job->done());
    stall.release();
    consumer->finish();
    EXPECT_TRUE(download<std::byte>(copied) == pixels);
    EXPECT_FALSE(job->wait().items[0].error);
  }
}

TEST_F(PackerStreams, TheCodecsTimeLeavesOutTheWaitForEarlierWork) {
  const Buffer source =
      upload(TestPicture(PixelFormat::gray8, side, side).paint(Texture::grainy, 1).dense());
  const FrameView view = gray_in(source, *stream);
  const Buffer record = allocate(packed_bound(view));
  const PackItem item{.frame = Frame(view),
                      .output = {record.data(), record.size(), view.location}};
  packer->pack({&item, 1}, {})->wait();

  Stall stall(*stream);
  const auto job = packer->pack({&item, 1}, {});
  const auto held = Clock::now();
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  const double waited = milliseconds(Clock::now() - held);
  stall.release();
  const PackResult result = job->wait();
  EXPECT_TRUE(result.on_gpu);
  EXPECT_GT(result.codec_ms, 0);
  EXPECT_LT(result.codec_ms, waited);
}

}  // namespace
}  // namespace framewell::test
