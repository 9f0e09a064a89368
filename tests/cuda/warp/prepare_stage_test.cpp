#include "cuda/warp/prepare_stage.hpp"

#include "core/elements.hpp"
#include "cuda/gpu_test.hpp"
#include "cuda/runtime/replay.hpp"
#include "warp/correction.hpp"
#include "warp/frames.hpp"

namespace framewell::test {
namespace {

class GpuPreparation : public GpuTest {
 protected:
  /// With the same pitches and misalignment.
  Frame to_gpu(const Frame& frame) const {
    const Planes& planes = *static_cast<const Planes*>(frame.owner().get());
    const auto buffers = std::make_shared<std::array<Buffer, 3>>();
    FrameView view = frame.view();
    view.location.gpu = gpu->gpu();
    for (int plane = 0; plane < layout_of(view.format).planes; ++plane) {
      (*buffers)[plane] = upload(planes[plane]);
      const auto* top = static_cast<const std::uint8_t*>(view.planes[plane].data);
      view.planes[plane].data = (*buffers)[plane].data() + (top - planes[plane].data());
    }
    return Frame(view, buffers);
  }

  /// Runs each batch through one graph. The CPU fills the same memory, so every gap in the target
  /// and the guards round it are compared too.
  void expect_agreement(
      const std::vector<std::vector<Frame>>& batches, const Preparation& preparation,
      ImageTarget target, double tolerance,
      const std::function<Region(const Frame&)>& region_of = [](const Frame&) {
        return Region();
      }) {
    constexpr int guard = 256;
    const int padded = static_cast<int>(batches[0].size());
    const std::int64_t elements = padded * target.frame_stride + 2 * guard;
    Bytes expected(elements * size_of(target.type), 0x3C);
    const Buffer memory = upload(expected);
    target.data = memory.data() + guard * size_of(target.type);
    cuda::PrepareStage stage(*gpu, "test", preparation, target, padded + 1);
    cuda::Replay replay(*gpu, *stream, [&] { stage.enqueue(*stream, padded); }, true, "test", {});
    target.data = expected.data() + guard * size_of(target.type);
    const Frame margin = make_frame({.width = preparation.width, .height = preparation.height}, {},
                                    [&](int, int, int) { return preparation.padding; });
    const auto values = [&](const Bytes& bytes) {
      return elements_of<float>(Tensor({target.type, {elements}, bytes.data()}));
    };

    for (const std::vector<Frame>& batch : batches) {
      std::vector<Frame> frames;
      std::vector<Region> regions;
      for (int index = 0; index < padded; ++index) {
        if (index < std::ssize(batch)) frames.push_back(to_gpu(batch[index]));
        regions.push_back(index < std::ssize(batch) ? region_of(batch[index]) : Region());
        prepare(index < std::ssize(batch) ? batch[index] : margin, preparation, target, index,
                regions.back());
      }
      const std::int64_t allocations = ledger->report().gpu.allocations;
      stage.bind(*stream, frames, padded, regions);
      replay.launch();
      EXPECT_LE(largest_difference(values(download<std::uint8_t>(memory)), values(expected)),
                tolerance);
      EXPECT_EQ(ledger->report().gpu.allocations, allocations);
    }
    EXPECT_TRUE(replay.captured());
  }
};

/// Every format, in sizes, tags and storage that vary with the seed.
std::vector<Frame> mixed_batch(unsigned seed, int rounds) {
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<Frame> frames;
  for (int round = 0; round < rounds; ++round) {
    for (const PixelFormat format : all_formats()) {
      const int longest = below(4) == 0 ? 3 : 150;
      const int bits = layout_of(format).sample_bytes == 2 && below(2) == 0 ? 8 + below(9) : 0;
      frames.push_back(noise_frame({.format = format,
                                    .width = 1 + below(longest),
                                    .height = 1 + below(longest),
                                    .matrix = static_cast<ColorMatrix>(below(3)),
                                    .range = static_cast<ColorRange>(below(2)),
                                    .rotation = 90 * below(4),
                                    .mirrored = below(2) == 0,
                                    .bits = bits},
                                   random(), {below(4), below(4), below(3) == 0}));
    }
  }
  return frames;
}

ImageTarget packed(std::int64_t row_stride, std::int64_t frame_stride) {
  return {nullptr, DataType::float16, frame_stride, 1, row_stride, 4, 4};
}

TEST_F(GpuPreparation, MixedBatchesAgreeWithTheCpuInEveryResizeMode) {
  unsigned seed = 0;
  for (const Resize resize :
       {Resize::letterbox, Resize::letterbox_corner, Resize::stretch, Resize::crop}) {
    const Preparation preparation{.width = 70,
                                  .height = 37,
                                  .resize = resize,
                                  .order = static_cast<ChannelOrder>(seed / 2 % 2),
                                  .mean = {0.4F, 0.5F, 0.6F},
                                  .deviation = {0.7F, 0.8F, 0.9F}};
    expect_agreement({mixed_batch(seed, 2), mixed_batch(seed + 1, 1)}, preparation,
                     packed(72 * 4, 72 * 4 * 38), 0x1p-11);
    seed += 2;
  }
}

TEST_F(GpuPreparation, RegionsAmongWholeFramesAgreeWithTheCpu) {
  // Two of its corners lie outside the frame.
  const auto slanted = [](const Frame& frame) -> Region {
    if (frame.width() % 4 == 0) return {};
    const auto at = [&](float x, float y) { return Point{x * frame.width(), y * frame.height()}; };
    return Quad{{at(0.1F, 0.2F), at(1.2F, 0.1F), at(0.8F, 0.7F), at(-0.1F, 1.1F)}};
  };
  const std::vector<std::vector<Frame>> batches{mixed_batch(20, 2), mixed_batch(21, 1)};
  const Preparation line{.width = 70, .height = 21, .resize = Resize::fit_height};
  expect_agreement(batches, line, packed(72 * 4, 72 * 4 * 22), 0x1p-10, slanted);
  const Preparation odd{.width = 67, .height = 37};
  expect_agreement(batches, odd, planar_target(nullptr, DataType::float32, odd), 1e-4, slanted);
}

TEST_F(GpuPreparation, CorrectedFramesAmongPlainOnesAgreeWithTheCpu) {
  int count = 0;
  const auto corrected = [&](const Frame& frame) -> Region {
    const int kind = count++ % 6;
    const double focal = 2 + 0.6 * std::max(frame.width(), frame.height());
    Lens lens{focal,
              focal * 1.1,
              frame.width() * 0.48,
              frame.height() * 0.5,
              {0.4, -0.02, 0.002, -0.003, 0.03, 0.7, -0.1, 0.02, 0.003, 0, 0.002, 0, 0.02, -0.03}};
    lens.zoom = 0.6;
    if (kind == 1) lens.coefficients = {-0.3};  // Its rim lies within the picture.
    if (kind == 2) lens = {focal, focal, lens.cx, lens.cy, {-0.04, 0.01}, LensModel::fisheye, 0.5};
    const auto at = [&](float x, float y) { return Point{x * frame.width(), y * frame.height()}; };
    const Quad quad{{at(0.2F, 0.2F), at(1.05F, 0.3F), at(0.8F, 0.7F), at(0.1F, 0.9F)}};
    Correction correction{.lens = lens, .width = frame.width(), .height = frame.height()};
    if (kind == 3) correction.perspective = quad;
    if (kind == 4) return corrected_region(frame, correction, quad);
    return kind == 5 ? Region() : corrected_region(frame, correction);
  };
  const std::vector<std::vector<Frame>> batches{mixed_batch(30, 2), mixed_batch(31, 1)};
  expect_agreement(batches, {.width = 70, .height = 37}, packed(72 * 4, 72 * 4 * 38), 0x1p-10,
                   corrected);
  const Preparation odd{.width = 67, .height = 37};
  expect_agreement(batches, odd, planar_target(nullptr, DataType::float32, odd), 2e-4, corrected);
}

TEST_F(GpuPreparation, TakesAnyTypeAndStrides) {
  const std::vector<std::vector<Frame>> batches{mixed_batch(10, 1), mixed_batch(11, 1)};
  const Preparation odd{.width = 67, .height = 21};
  expect_agreement(batches, odd, planar_target(nullptr, DataType::float32, odd), 1e-4);
  expect_agreement(batches, odd, packed(68 * 4, 68 * 4 * 21), 0x1p-11);
  expect_agreement(batches, {.width = 66, .height = 21}, packed(67 * 4, 67 * 4 * 21), 0x1p-11);
  expect_agreement(batches, {.width = 66, .height = 21, .channels = 1}, packed(66 * 4, 66 * 4 * 21),
                   0x1p-11);
  expect_agreement(batches, {.width = 67, .height = 21, .scale = 1},
                   {nullptr, DataType::uint8, 67 * 21 * 3, 1, 67 * 3, 3}, 1);
}

TEST_F(GpuPreparation, CameraSizesAgreeWithTheCpu) {
  const auto camera = [](int width, int height, PixelFormat format = PixelFormat::nv12) {
    return std::vector{
        noise_frame({.format = format, .width = width, .height = height}, 12, {0, 128})};
  };
  // At this size a float coordinate is good to 1e-4 of a pixel, on top of float16's last place.
  expect_agreement(
      {camera(1920, 1080), camera(1279, 721), camera(1921, 1081, PixelFormat::bayer_grbg16)},
      {.width = 640, .height = 640}, packed(640 * 4, 640 * 640 * 4), 0x1p-10);
}

TEST_F(GpuPreparation, NeverLaunchesOnAHostFrame) {
  const Buffer memory = allocate(4 * 4 * 8);
  ImageTarget target = packed(16, 64);
  target.data = memory.data();
  cuda::PrepareStage stage(*gpu, "test", {.width = 4, .height = 4}, target, 1);
  const std::vector<Frame> frames{noise_frame({.width = 4, .height = 4}, 13)};
  EXPECT_TRUE(fails(ErrorCode::internal, "GPU", [&] { stage.bind(*stream, frames, 1); }));
  EXPECT_TRUE(fails(ErrorCode::internal, "0 bound", [&] { stage.enqueue(*stream, 1); }));
}

}  // namespace
}  // namespace framewell::test
